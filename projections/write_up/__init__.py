"""A review's flow of records, and its methods section."""
