"""A team's decisions on pairs, which lie over a model and never change it."""
