"""The networks that score tags."""
