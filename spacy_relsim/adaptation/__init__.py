"""Adapts a trained model to the vocabulary of a small corpus."""
