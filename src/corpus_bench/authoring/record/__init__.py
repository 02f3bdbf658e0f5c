"""Runs a program against a fresh server, and writes what it sent as a scenario."""
