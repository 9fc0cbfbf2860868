"""What a retest found, as it is shown."""
