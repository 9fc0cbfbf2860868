"""Items: what may be said of one, and the status and flags that follow."""
