"""Judges against people: validation, corrected rates, trials and certificates."""
