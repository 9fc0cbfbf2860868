"""The Work page: stages and rounds, with what is left."""

from verdict_ledger.adapters.web.submissions import page_router

router = page_router()
