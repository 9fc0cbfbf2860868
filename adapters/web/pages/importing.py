"""The pages for bringing in files and rubrics."""

from verdict_ledger.adapters.web.submissions import page_router

router = page_router()
