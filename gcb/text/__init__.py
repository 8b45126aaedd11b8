"""The text encoder and its cache, languages, tokens and phrase mining."""
