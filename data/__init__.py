"""Bundled examples and lessons."""
