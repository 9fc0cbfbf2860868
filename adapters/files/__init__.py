"""File readers. They return commands and problems, and never write to the ledger."""
