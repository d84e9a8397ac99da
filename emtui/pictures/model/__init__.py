"""The model over its data."""
