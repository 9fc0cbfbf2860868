"""Searching: a text and a search are both brought to one spelling, and then compared."""

import re
import unicodedata

SEARCHED_TERMS = 50
# Only Latin, Greek and Cyrillic accents: the marks of other scripts are letters in their own right.
_ACCENTS = re.compile("[\u0300-\u036f\u00ad\u200b]")
_KEYBOARD = (
    dict.fromkeys("\u2018\u2019\u02bc\u2032", "'")
    | dict.fromkeys("\u201c\u201d\u201e\u00ab\u00bb", '"')
    | dict.fromkeys("\u2010\u2012\u2013\u2014\u2212", "-")
    | {"ø": "o", "ł": "l", "đ": "d", "\u0131": "i", "æ": "ae", "œ": "oe"}
)
_OFF_THE_KEYBOARD = re.compile(f"[{''.join(_KEYBOARD)}]")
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
    """As it would be typed in lower case on an English keyboard, and with no commas."""
    if not text.isascii():
        # An acute accent is often typed for an apostrophe, and would decompose to a space.
        text = unicodedata.normalize("NFKD", text.replace("\u00b4", "'")).casefold()
        text = unicodedata.normalize("NFC", _ACCENTS.sub("", text))
        text = _OFF_THE_KEYBOARD.sub(lambda found: _KEYBOARD[found[0]], text)
    return _COMMA.sub(" ", text.casefold())
