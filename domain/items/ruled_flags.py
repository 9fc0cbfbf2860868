"""A flag from a ruling is recorded with the last vote, and names its case only in its note."""

import re


def case_behind(note: str) -> str | None:
    found = re.match(r"The Senate ruled (?:reopen|suspend) in (case-\d+)(:|$)", note)
    return found[1] if found else None
