"""The Senate: its cases, motions and votes, and what each ruling does."""
