"""Computed sentences and tables, in which a user's text stays text."""
