"""The page for what goes to a journal."""

from verdict_ledger.adapters.web.submissions import page_router

router = page_router()
