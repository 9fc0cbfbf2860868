"""The fold, the store of rows, and the packed encodings in those rows."""
