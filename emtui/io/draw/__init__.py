"""Views as terminal text and as SVG."""
