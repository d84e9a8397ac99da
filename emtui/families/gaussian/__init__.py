"""Normal distributions, with each shape of covariance."""
