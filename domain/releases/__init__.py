"""Comparing two systems on the same inputs. docs/releases.md gives the method."""
