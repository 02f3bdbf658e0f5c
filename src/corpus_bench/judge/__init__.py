"""Scores observations and totals the scores. Nothing here reaches a server or a file."""
