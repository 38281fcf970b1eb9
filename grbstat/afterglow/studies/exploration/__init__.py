"""Let the data choose the model."""
