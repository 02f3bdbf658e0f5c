"""Scenarios: their model, the two file formats and the SQL lexer."""
