"""A private PostgreSQL server in a folder."""
