"""Graph encoders, their pretraining and their files."""
