"""What one group looks like: each family serves both mixtures and hidden Markov models."""
