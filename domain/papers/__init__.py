"""Deciding which records are of one paper, and merging and separating papers."""
