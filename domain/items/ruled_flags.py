"""A flag from a ruling is recorded with the last vote, and names its case only in its note."""

from verdict_ledger.domain.erasure.blanks import RULING


def case_behind(note: str) -> str | None:
    found = RULING.match(note)
    return found[2] if found else None
