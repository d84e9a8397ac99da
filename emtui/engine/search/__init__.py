"""Many starts, and the best peak among them."""
