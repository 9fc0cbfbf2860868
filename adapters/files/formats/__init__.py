"""The formats that can be imported, apart from plain tables."""
