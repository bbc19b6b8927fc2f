"""Compares searches on a collection with relevance judgements."""
