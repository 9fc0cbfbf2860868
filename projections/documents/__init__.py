"""Tracing claims to their papers and documents, and showing the results."""
