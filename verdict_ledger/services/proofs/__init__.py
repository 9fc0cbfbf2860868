"""Checkpoints and receipts."""
