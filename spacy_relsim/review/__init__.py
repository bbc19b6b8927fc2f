"""How decisions are made and kept: their file, the review table, and imports."""
