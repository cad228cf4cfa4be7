"""Files: atomic outputs, hashes, encodings, TOML, tables and Parquet."""
