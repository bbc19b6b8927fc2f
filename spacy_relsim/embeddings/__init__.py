"""Term vectors."""
