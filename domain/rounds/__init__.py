"""Recorded sets of items for people to rate: pilots, audit samples and second looks."""
