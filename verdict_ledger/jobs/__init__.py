"""The command loop, and the methods of `Ledger` grouped by job."""
