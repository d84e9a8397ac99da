"""The log-likelihood with the ELBO under it."""
