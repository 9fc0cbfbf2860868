"""Drift: each series and alert, and the reports and evidence that are read from them."""
