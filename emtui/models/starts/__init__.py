"""Where EM begins, for any family."""
