"""The commands, grouped by job. Each calls one method of `Ledger` and renders its answer."""
