"""`Ledger`'s methods for full texts."""
