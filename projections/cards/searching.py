"""Searching: a text and a search are both brought to one spelling, and then compared."""

import re

from verdict_ledger.domain.keyboard import as_typed

SEARCHED_TERMS = 50
# Not the one in 1,298.
_COMMA = re.compile(r",(?:(?!\d)|(?<!\d,))")
_AROUND_A_WORD = ".;:!?()[]' "


def searchable(*texts: str | None) -> str:
    """A line for each, so that no phrase runs from one into the next."""
    return "\n".join(" ".join(_typed(t).replace('"', " ").split()) for t in texts if t)


def terms_of(search: str) -> list[str]:
    """Each word, and each phrase in double quotes."""
    parts = _typed(search).split('"')
    if len(parts) % 2 == 0:
        # A quote that is never closed starts no phrase.
        parts[-2:] = [" ".join(parts[-2:])]
    terms = [" ".join(phrase.split()) for phrase in parts[1::2]] + " ".join(parts[::2]).split()
    return [term.strip(_AROUND_A_WORD) or term for term in terms if term][:SEARCHED_TERMS]


def _typed(text: str) -> str:
    return _COMMA.sub(" ", as_typed(text))
