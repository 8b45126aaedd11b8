"""Candidate concepts: mined, from an LLM or from a list; their scores and filters."""
