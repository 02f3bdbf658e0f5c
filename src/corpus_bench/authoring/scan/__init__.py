"""Finds what can make a write do more or less than it says, and turns it into scenarios."""
