"""Linear algebra with the covariance of the field, exact or iterative."""
