"""From an indexed corpus to a model. `pipeline` runs the stages in order."""
