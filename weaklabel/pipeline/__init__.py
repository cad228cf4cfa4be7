"""Pipeline files: every step from text to scores in one TOML file."""
