"""Processes, files and caches: what the runner needs from the operating system."""
