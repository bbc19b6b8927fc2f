"""From a pair's evidence to its relation and score."""
