"""Small tools that know nothing of words or models."""
