"""Comparing two systems on the same inputs. docs/reference/releases.md gives the method."""
