"""Plays many cells and gathers their results."""
