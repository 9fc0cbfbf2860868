"""Who should rate what next, and how much is left."""
