"""The pages for inviting people, and for their roles."""

from verdict_ledger.adapters.web.submissions import page_router

router = page_router()
