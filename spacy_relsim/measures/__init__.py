"""Published similarity measures, one a file."""
