"""Checking judges against people: trials, error rates, corrected rates and certificates."""
