"""The panes and their layout."""
