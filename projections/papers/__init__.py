"""Papers, their records and their suspected duplicates."""
