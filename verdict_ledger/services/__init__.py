"""The methods of `Ledger`, by concept. Each loads state, lets the domain decide, and records."""
