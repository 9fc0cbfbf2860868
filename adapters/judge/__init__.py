"""Asking a model for a rating, through any OpenAI-compatible endpoint."""
