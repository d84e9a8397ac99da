"""Each row with its responsibilities."""
