"""Dictionaries, matching and rules."""
