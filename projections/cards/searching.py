"""Searching: a text and a search are both brought to one spelling, and then compared."""

import re

from verdict_ledger.domain.keyboard import as_typed
from verdict_ledger.domain.papers.ids import id_key

SEARCHED_TERMS = 50
# Not the one in 1,298.
_COMMA = re.compile(r",(?:(?!\d)|(?<!\d,))")
# A label stays with the id that follows it.
_WORD = re.compile(r"(?:(?:doi|pmid):? (?=\d))?\S+")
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
    words = _WORD.findall(" ".join(" ".join(parts[::2]).split()))
    terms = [" ".join(phrase.split()) for phrase in parts[1::2]] + words
    return [term.strip(_AROUND_A_WORD) or term for term in terms if term][:SEARCHED_TERMS]


def spellings_of(term: str) -> tuple[str, ...]:
    """A DOI or PubMed id, given with a label or as a link, also matches as papers' rows have it."""
    return tuple(dict.fromkeys([term, id_key(term)]))


def _typed(text: str) -> str:
    return _COMMA.sub(" ", as_typed(text))
