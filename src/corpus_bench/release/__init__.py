"""Keeps results honest: the byte check, the version gate, and running at a tag."""
