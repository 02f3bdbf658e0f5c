"""The results format, and pure functions that compare and render it."""
