"""From a table and options to a model."""
