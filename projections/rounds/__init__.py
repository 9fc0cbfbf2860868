"""Rounds, and how far each has come."""
