"""A terminal explorer for maximum likelihood and the EM algorithm."""
