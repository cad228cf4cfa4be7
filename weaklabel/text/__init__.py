"""Documents in, normalisation with an offset map, and sentences."""
