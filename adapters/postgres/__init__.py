"""The store: one PostgreSQL schema per ledger."""
