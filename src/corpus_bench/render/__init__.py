"""Results and deltas as terminal lines, Markdown, HTML and SVG. Nothing here does I/O."""
