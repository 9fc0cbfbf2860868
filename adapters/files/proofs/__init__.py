"""Backups, keys and checkpoints on disk."""
