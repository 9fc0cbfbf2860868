"""One spelling for words that a person would type alike, for searching and for erasing."""

import re
import unicodedata

# Only Latin, Greek and Cyrillic accents: the marks of other scripts are letters in their own right.
_ACCENTS = re.compile("[\u0300-\u036f\u00ad\u200b]")
_KEYBOARD = (
    dict.fromkeys("\u2018\u2019\u02bc\u2032", "'")
    | dict.fromkeys("\u201c\u201d\u201e\u00ab\u00bb", '"')
    | dict.fromkeys("\u2010\u2012\u2013\u2014\u2212", "-")
    | {"ø": "o", "ł": "l", "đ": "d", "\u0131": "i", "æ": "ae", "œ": "oe"}
)
_OFF_THE_KEYBOARD = re.compile(f"[{''.join(_KEYBOARD)}]")


def as_typed(text: str) -> str:
    """As it would be typed in lower case on an English keyboard."""
    if not text.isascii():
        # An acute accent is often typed for an apostrophe, and would decompose to a space.
        text = unicodedata.normalize("NFKD", text.replace("\u00b4", "'")).casefold()
        text = unicodedata.normalize("NFC", _ACCENTS.sub("", text))
        text = _OFF_THE_KEYBOARD.sub(lambda found: _KEYBOARD[found[0]], text)
    return text.casefold()
