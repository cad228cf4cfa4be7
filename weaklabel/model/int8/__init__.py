"""A pretrained encoder in 8-bit integers."""
