"""Labelled text in the formats of other tools."""
