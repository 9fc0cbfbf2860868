"""Listing, replaying and adopting rubrics."""
