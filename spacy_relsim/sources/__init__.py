"""Where evidence about any two terms comes from: local text, a search index or the web."""
