"""The web app and the HTTP API. Both go through `Ledger`, as the user who signed in."""
