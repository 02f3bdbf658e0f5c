"""Plays one cell and gives an observation of it."""
