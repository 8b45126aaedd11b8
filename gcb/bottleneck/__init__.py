"""The fitted model alone: presence, spreading, gates and logits. It holds no texts."""
