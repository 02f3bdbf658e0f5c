"""Measures corpus-bench side by side with a floor. Run it with `make bench`."""
