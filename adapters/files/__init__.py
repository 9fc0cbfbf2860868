"""Reading and writing files. Readers return commands and problems, and never write to a ledger."""
