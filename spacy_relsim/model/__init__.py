"""A saved model and its scores. It needs NumPy alone."""
