"""The public Python functions, one file for each command."""
