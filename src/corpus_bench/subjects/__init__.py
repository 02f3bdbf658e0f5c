"""Tools under test: the public interface, a tool's entry, and its installation."""
