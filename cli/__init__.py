"""The `vledger` command. Modules here import heavy libraries only inside commands."""
