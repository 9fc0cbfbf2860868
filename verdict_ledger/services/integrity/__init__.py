"""Checking, rebuilding, backing up and restoring."""
