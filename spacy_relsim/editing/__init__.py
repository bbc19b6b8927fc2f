"""Changes to a model that exists: new terms and pairs."""
