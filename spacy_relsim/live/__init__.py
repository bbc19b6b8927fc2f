"""A model that asks a source about the pairs it lacks."""
