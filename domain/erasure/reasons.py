"""The reason for an erasure. It stays in the log, so it must not put back what goes."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from verdict_ledger.domain.errors import InvalidInput, quoted
from verdict_ledger.domain.remedies import Option, remedy

# What the page offers. They say nothing of any text, so they are never refused.
FIXED_REASONS = (
    "personal data",
    "confidential material",
    "copyright",
    "consent withdrawn",
    "entered by mistake",
)
# Reasons are made of these, and a title may give them capitals. None identifies anyone.
_USUAL = """
    and for from not the this was with article detail details erasure gdpr health hipaa information
    medical miss mrs name names note number participant patient patients phi pii privacy private
    record records request subject test text
"""
_COMMON = frozenset(" ".join([*FIXED_REASONS, _USUAL]).split())
_WORD = re.compile(r"\w+(?:[-./@]\w+)*")
_STOP = re.compile(r"[.!?\n]")
_NUMBER = re.compile(r"\d{5,}")
_YEAR = re.compile(r"(?:19|20)\d\d")


class _Word(NamedTuple):
    folded: str
    # It has a capital, a digit or an @, and is not a common word.
    marked: bool
    # A capital says nothing of a word that begins a sentence.
    certain: bool


def _words(text: str) -> Iterator[_Word]:
    text, before, end = unicodedata.normalize("NFC", text), "", 0
    for found in _WORD.finditer(text):
        word, stopped = found[0], _STOP.search(text, end, found.start())
        # The stop after an initial, or a title such as Mrs, ends no sentence.
        opens = not before or bool(stopped and not (len(before) <= 3 and before.istitle()))
        before, end = word, found.end()
        folded, coded = word.casefold(), any(c.isdigit() or c == "@" for c in word)
        telling = len(word) > 2 and folded not in _COMMON and not _YEAR.fullmatch(word)
        marked = telling and (coded or word[0].isupper())
        yield _Word(folded, marked, marked and (coded or not opens))


def name_in(reason: str, texts: Iterable[str]) -> str | None:
    """A name or a number that the reason shares with one of the texts."""
    reason_words = list(_words(reason))
    marked = {word.folded: word.certain for word in reason_words if word.marked}
    pairs = {(first.folded, second.folded) for first, second in pairwise(reason_words)}
    wanted = {word.folded for word in reason_words if len(word.folded) > 2} - _COMMON
    numbers: list[str] = _NUMBER.findall(reason)
    for text in texts:
        lower = unicodedata.normalize("NFC", text).casefold()
        # A number counts even if letters are joined to it, as in MRN88213.
        for number in (number for number in numbers if number in lower):
            return number
        # Reading a text word by word is slow, and few texts share any word with the reason.
        if not any(word in lower for word in wanted):
            continue
        words = list(_words(text))
        for word in words:
            if word.marked and word.folded in marked and (word.certain or marked[word.folded]):
                return word.folded
        for first, second in pairwise(words):
            if first.marked and second.marked and (first.folded, second.folded) in pairs:
                return f"{first.folded} {second.folded}"
    return None


def puts_back(what: str | None = None) -> InvalidInput:
    held = f"{quoted(what)}, from the text" if what else "the text"
    return InvalidInput(
        f"The reason holds {held} that is to be erased, and would put it back in the log."
        + remedy("Give ", Option("reason"), ' in general words, such as "personal data".'),
        "reason",
    )
