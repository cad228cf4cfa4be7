"""Scores, coverage, tables and pages."""
