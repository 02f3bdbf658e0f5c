"""Tools under test: how one is described, and the routes that reach it."""
