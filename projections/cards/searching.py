"""Searching: a text and a search are both brought to one spelling, and then compared."""

import re

from verdict_ledger.domain.keyboard import as_typed
from verdict_ledger.domain.papers.ids import id_key

SEARCHED_TERMS = 50
# Any comma but one between digits, as in 1,298.
_COMMA = re.compile(r",(?:(?!\d)|(?<!\d,))")
# A word. "doi:" or "pmid:" and the id after it count as one word.
_WORD = re.compile(r"(?:(?:doi|pmid):? (?=\d))?\S+")
_AROUND_A_WORD = ".;:!?()[]' "


def searchable(*texts: str | None) -> str:
    """Texts as a search sees them. Each has its own line, so that no phrase spans two."""
    return "\n".join([_evenly_spaced(_typed(text).replace('"', " ")) for text in texts if text])


def _evenly_spaced(text: str) -> str:
    # Most texts are so already, and splitting an abstract into words takes ten times as long.
    return text.strip() if text.isprintable() and "  " not in text else " ".join(text.split())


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
    """The forms of a term to look for. A DOI or PubMed id also matches in its stored form."""
    return tuple(dict.fromkeys([term, id_key(term)]))


def _typed(text: str) -> str:
    return _COMMA.sub(" ", as_typed(text)) if "," in text else as_typed(text)
