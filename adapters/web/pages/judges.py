"""The pages that say how far a judge can be trusted."""

from verdict_ledger.adapters.web.submissions import page_router

router = page_router()
