"""Keeps committed results honest: the byte check and the version gate."""
