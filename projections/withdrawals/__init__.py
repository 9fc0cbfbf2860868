"""Imports, and what has been taken out of account."""
