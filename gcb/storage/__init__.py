"""The model file: a zip of JSON and plain arrays. Reading it runs no code and contacts nobody."""
