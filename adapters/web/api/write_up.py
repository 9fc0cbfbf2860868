"""The API's routes for writing a review up."""

from verdict_ledger.adapters.web.access import guarded_router

router = guarded_router("Reviews")
