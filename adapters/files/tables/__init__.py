"""Reading spreadsheets and delimited text."""
