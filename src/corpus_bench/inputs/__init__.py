"""Reads the files that people write, and says exactly where one is wrong."""
