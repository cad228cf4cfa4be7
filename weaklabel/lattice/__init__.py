"""Label sets, lattices of allowed labels, and their Parquet store."""
