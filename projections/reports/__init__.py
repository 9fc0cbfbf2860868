"""Answers that have no table of their own."""
