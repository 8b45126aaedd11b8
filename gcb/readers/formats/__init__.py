"""A module for each format, with a library doing the parsing. `registry` lists them."""
