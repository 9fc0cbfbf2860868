"""Tracing claims to their papers and documents, and what is shown of that."""
