"""Importing files. `run.py` has the steps of an import, and the other modules serve it."""
