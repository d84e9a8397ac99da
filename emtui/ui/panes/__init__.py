"""The seven panes and their layout."""
