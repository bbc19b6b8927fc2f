"""How a clause splits into words, and how the terms added to each are weighed and written."""
