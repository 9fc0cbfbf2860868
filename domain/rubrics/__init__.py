"""Rubrics: their form, how they score, and how a new version is adopted."""
