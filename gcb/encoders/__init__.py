"""The text encoder and its cache, graph encoders and their pretraining."""
