"""Node classification through a few dozen readable concepts."""
