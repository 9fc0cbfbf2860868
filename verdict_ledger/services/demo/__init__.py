"""The synthetic review."""
