"""Each half-step as formulas: in symbols, in the numbers on show, and as a result."""
