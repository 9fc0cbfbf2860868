"""The Senate's pages, and Replay."""
