"""Charts and grids as text, HTML or SVG."""
