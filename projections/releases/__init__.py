"""The answers to `compare`, and the list of systems."""
