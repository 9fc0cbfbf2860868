"""Checks on the arguments that many methods share."""

from typing import get_args

from verdict_ledger.domain.errors import InvalidInput, quoted
from verdict_ledger.domain.text import check_reason, listed


def check_choice(field: str, value: object, choices: object) -> None:
    if value is not None and value not in get_args(choices):
        allowed = listed(list(get_args(choices)), "or")
        raise InvalidInput(f"{field} cannot be {quoted(value)}. Allowed: {allowed}.", field)


def check_page(limit: int | None, offset: int) -> None:
    if not (0 <= (limit or 0) < 2**62 and 0 <= offset < 2**62):
        raise InvalidInput(
            "A limit, offset or position must be 0 or more, and below 2**62.", "limit"
        )


def optional_reason(reason: str | None) -> str | None:
    return None if reason is None else check_reason(reason)
