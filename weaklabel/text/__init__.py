"""Normalisation with a map back to the original, sentences and spans."""
