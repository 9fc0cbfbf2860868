"""Rubric files to start a review from."""
