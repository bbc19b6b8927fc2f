"""A model from a recipe: trained on a corpus, and then given the knowledge and senses of dictionaries."""
