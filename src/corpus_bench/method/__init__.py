"""Plays a cell, reads the facts and scores them: all that decides a score."""
