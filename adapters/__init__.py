"""The edges: PostgreSQL, files, model judges and the web."""
