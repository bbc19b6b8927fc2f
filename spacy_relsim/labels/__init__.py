"""The labelled pairs that training learns from."""
