"""A failure's detail is stored as plain text. What to do about it is added when it is reported."""

from verdict_ledger.domain.remedies import Option, remedy

TIMED_OUT = "The call timed out."
CUT_OFF = "The reply reached its limit of tokens."
_OPTIONS = {TIMED_OUT: Option("timeout"), CUT_OFF: Option("max_tokens")}


def with_advice(detail: str) -> str:
    return detail + remedy("See ", _OPTIONS[detail], ".") if detail in _OPTIONS else detail
