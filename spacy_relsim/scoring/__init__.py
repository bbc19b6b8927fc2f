"""From texts to scores, neighbours, groups and explanations. It needs NumPy alone."""
