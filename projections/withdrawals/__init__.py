"""The list of imports, and the items that have had events withdrawn."""
