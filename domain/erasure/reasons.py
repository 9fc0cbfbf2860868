"""The reason for an erasure. It stays in the log, so it must not put back what goes."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from verdict_ledger.domain.errors import InvalidInput, quoted
from verdict_ledger.domain.remedies import Option, remedy

# The reasons that the web app offers. They say nothing of any text, so they are never refused.
FIXED_REASONS = (
    "personal data",
    "confidential material",
    "copyright",
    "consent withdrawn",
    "entered by mistake",
)
# Words that are common in reasons and identify nobody, even where a title gives them capitals.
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
    like_a_name: bool
    # False if its only sign is a capital at the start of a sentence.
    surely_a_name: bool


def _words(text: str) -> Iterator[_Word]:
    text, previous, end = unicodedata.normalize("NFC", text), "", 0
    for found in _WORD.finditer(text):
        word, stopped = found[0], _STOP.search(text, end, found.start())
        # The stop after an initial, or a title such as Mrs, ends no sentence.
        starts_sentence = not previous or bool(
            stopped and not (len(previous) <= 3 and previous.istitle())
        )
        previous, end = word, found.end()
        folded, has_digit_or_at = word.casefold(), any(c.isdigit() or c == "@" for c in word)
        distinctive = len(word) > 2 and folded not in _COMMON and not _YEAR.fullmatch(word)
        like_a_name = distinctive and (has_digit_or_at or word[0].isupper())
        yield _Word(folded, like_a_name, like_a_name and (has_digit_or_at or not starts_sentence))


def name_in(reason: str, texts: Iterable[str]) -> str | None:
    """A name or a number that the reason shares with one of the texts."""
    reason_words = list(_words(reason))
    names = {word.folded: word.surely_a_name for word in reason_words if word.like_a_name}
    pairs = {(first.folded, second.folded) for first, second in pairwise(reason_words)}
    uncommon = {word.folded for word in reason_words if len(word.folded) > 2} - _COMMON
    numbers: list[str] = _NUMBER.findall(reason)
    for text in texts:
        lower = unicodedata.normalize("NFC", text).casefold()
        # A number counts even if letters are joined to it, as in MRN88213.
        for number in numbers:
            if number in lower:
                return number
        # Reading a text word by word is slow, and few texts share any word with the reason.
        if not any(word in lower for word in uncommon):
            continue
        words = list(_words(text))
        for word in words:
            if (
                word.like_a_name
                and word.folded in names
                and (word.surely_a_name or names[word.folded])
            ):
                return word.folded
        for first, second in pairwise(words):
            if first.like_a_name and second.like_a_name and (first.folded, second.folded) in pairs:
                return f"{first.folded} {second.folded}"
    return None


def reason_repeats_text(name: str | None = None) -> InvalidInput:
    repeated = f"{quoted(name)}, from the text" if name else "the text"
    return InvalidInput(
        f"The reason holds {repeated} that is to be erased, and would put it back in the log."
        + remedy("Give ", Option("reason"), ' in general words, such as "personal data".'),
        "reason",
    )
