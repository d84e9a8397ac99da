"""The seven panes and the board that arranges them."""
