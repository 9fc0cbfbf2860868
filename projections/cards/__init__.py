"""Score cards: a row per item, and the lists and counts that are read from it."""
