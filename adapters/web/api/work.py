"""The API's routes for sharing out work."""

from verdict_ledger.adapters.web.access import guarded_router

router = guarded_router("Reviews")
