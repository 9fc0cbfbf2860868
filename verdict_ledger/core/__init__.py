"""What every service stands on: the session, a view of the ledger, and a unit of work."""
