"""Fits saved as JSON."""
