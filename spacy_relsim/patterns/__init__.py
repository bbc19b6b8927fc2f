"""Lexical patterns, their clusters, and the relational score."""
