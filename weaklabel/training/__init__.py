"""From lattices to a model."""
