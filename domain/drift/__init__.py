"""Drift: the monitors that watch agreement over time, and the alerts that they raise."""
