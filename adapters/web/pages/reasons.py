"""The reason that a form gives, with its mistakes in the page's own words."""

from verdict_ledger.adapters.web.pages.forms import beside
from verdict_ledger.domain.errors import InvalidInput
from verdict_ledger.domain.text import check_text


def reason_in(form: dict[str, str], if_empty: str | None = None) -> str:
    """It may be empty, unless `if_empty` has the words that ask for it."""
    with beside("reason", InvalidInput):
        reason = check_text(form.get("reason", ""), "This text").strip()
    if if_empty and not reason:
        raise InvalidInput(if_empty, "reason")
    return reason
