"""Where a server comes from: embedded, Docker or a DSN."""
