"""Commands that write ordinary scenario folders."""
