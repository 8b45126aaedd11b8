"""Readers: each turns one kind of file or object into tables, with a library doing the parsing."""
