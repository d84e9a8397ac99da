"""EM itself, for any model."""
