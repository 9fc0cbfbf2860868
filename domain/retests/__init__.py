"""Retests: a rater rates a sample of their earlier work again, to show whether they changed."""
