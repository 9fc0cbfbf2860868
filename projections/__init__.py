"""What follows from the events. Each projection keeps its fold, tables and queries together."""
