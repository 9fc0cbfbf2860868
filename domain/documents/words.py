"""A text as its words, numbers and signs, without what differs between two printings of it.

Case, accents, ligatures, spacing and punctuation are dropped. Whatever changes a number's meaning
is kept.
"""

import re
from array import array
from bisect import bisect_left, bisect_right
from difflib import SequenceMatcher

from verdict_ledger.domain.keyboard import as_typed

# A text in pieces, each with whether it is marked, as where it differs from another text.
Marked = list[tuple[str, bool]]
# Marking takes time in the square of the length, so a longer text is shown without marks.
_MOST_MARKED = 2_000

_DIGITS = r"\d\u00b2\u00b3\u00b9\u2070\u2074-\u2079\u2080-\u2089"
_DASHES = r"\-\u2010-\u2013\u207b\u2212\ufe63\uff0d"
# These scripts put no space between words, so each character counts as one.
_UNSPACED = r"\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
# Accents, and the vowel signs of Indic scripts, are not letters to a regular expression.
_LETTER = rf"(?:[^\W{_DIGITS}_{_UNSPACED}]|[\u0300-\u036f\u0900-\u0963\u0981-\u0de5])"
# "non-significant" and "can't" are one word each, and so is a word that is broken over two lines.
_JOINT = r"(?:[-\u00ad\u2010\u2011](?:[ \t\r]*\n\s*)?|['\u2019\u00b4\u200b-\u200d])"
# A full stop that follows a word ends a sentence, and the digits after it cite a reference.
_UNSIGNED = (
    rf"(?:(?<![\w).\]])\.)?[{_DIGITS}]+(?:[,\u2009\u202f]\d{{3}}(?!\d))*(?:[.\u00b7][{_DIGITS}]+)*"
)
# The dash in "IL-6" is no minus. One before a fraction is, since a PDF may lose the space there.
_MINUS = (
    rf"(?:(?<!{_LETTER})(?:[{_DASHES}] ?)?[{_DASHES}]\s*"
    rf"|[{_DASHES}](?=\d*\.\d)|(?<![\w).\]])\u2014)"
)
_TOKEN = re.compile(
    rf"{_LETTER}+(?:{_JOINT}{_LETTER}+)*|(?P<number>{_MINUS}?{_UNSIGNED})"
    rf"|\+/[{_DASHES}]|=\u0338|[<>=%‰+±≤≥≠∉⩽⩾×↑↓\uff05\uff1c-\uff1e{_UNSPACED}]"
    # A currency, and the minus of "HER2-".
    r"|[$£€¥](?=\s?\d)|(?<=\d)[-\u2212](?=[\s,;)])(?!\n[a-z])"
)
_SIGNS = {"≤": "<=", "⩽": "<=", "≥": ">=", "⩾": ">=", "=\u0338": "≠", "×": "x", "\u2212": "-"} | {
    sign: sign for sign in "≠∉-"
}
_IGNORED_IN_WORDS = re.compile(r"[-'\s\u200c\u200d]")
# These gaps do not end a number: a separator of thousands, or the ^ of a typed power. A PDF gives a
# raised digit as an ordinary one.
_SAME_NUMBER = re.compile(r"[,\s]*\d{3}(?!\d)|\^")
_NUMBER_GOES_ON = re.compile(rf"\s\d{{3}}(?!\d)|\s?[%‰×]|[{_DASHES}^]?[{_DIGITS}¼-¾]")


class Words:
    """A text's tokens. `key` has them all run together, so that spacing cannot affect a match."""

    def __init__(self, text: str) -> None:
        self.text = text
        # For each token, where it begins and ends in the text, and where in the key.
        self.starts, self.ends = array("I"), array("I")
        self.key_starts, self.key_ends = array("I"), array("I")
        keys: list[str] = []
        known: dict[str, str] = {}
        length, after_number = 0, False
        for token in _TOKEN.finditer(text):
            if (key := known.get(word := token[0])) is None:
                key = known[word] = _number(word) if token.lastgroup else _word(word)
            if not key:
                continue
            is_number = key[-1].isdigit()
            # "1, 2" is not "12", but "12 500" is "12,500".
            if is_number and after_number and key[0] != "-":
                gap = "" if _SAME_NUMBER.match(text, self.ends[-1]) else "/"
                keys.append(gap)
                length += len(gap)
            keys.append(key)
            self.starts.append(token.start())
            self.ends.append(token.end())
            self.key_starts.append(length)
            self.key_ends.append(length := length + len(key))
            after_number = is_number
        self.key = "".join(keys)

    def __len__(self) -> int:
        return len(self.starts)

    def around(self, start: int, end: int) -> range:
        """The tokens that a stretch of the key touches."""
        return range(bisect_right(self.key_ends, start), bisect_left(self.key_starts, end))

    def key_of(self, tokens: range) -> str:
        return self.key[self.key_starts[tokens[0]] : self.key_ends[tokens[-1]]] if tokens else ""

    def cuts_a_number(self, tokens: range) -> bool:
        """Whether the tokens hold only part of a number, as "5%" of "<5%" or "10" of "10 000"."""
        start, end = self.key_starts[tokens[0]], self.key_ends[tokens[-1]]
        is_bound = self.key[start].isdigit() and self.key.endswith(("<", ">", "<=", ">="), 0, start)
        goes_on = self.key[end - 1].isdigit() and _NUMBER_GOES_ON.match(
            self.text, self.ends[tokens[-1]]
        )
        return bool(is_bound or goes_on)

    def find(self, other: "Words") -> range:
        """The tokens at which another text first occurs.

        The range is empty if it does not occur.
        """
        at = self.key.find(other.key)
        return self.around(at, at + len(other.key)) if other and at >= 0 else range(0)

    def before(self, token: int) -> str:
        """The spaces and punctuation between a token and the one before it."""
        return self.text[self.ends[token - 1] if token else 0 : self.starts[token]]


def _word(word: str) -> str:
    if word.startswith("+/"):
        return "±"
    # "½" is spelt out with a slash of its own.
    return _SIGNS.get(word) or _IGNORED_IN_WORDS.sub("", as_typed(word)).replace("\u2044", "/")


def _number(number: str) -> str:
    digits = re.sub(r"[^\d.]", "", as_typed(number.replace("\u00b7", ".")))
    return "-" * len(re.findall(rf"[{_DASHES}\u2014]", number)) + digits


def marked(one: str, other: str) -> tuple[Marked, Marked]:
    """Two texts, with the words in which they differ marked."""
    sides = Words(one), Words(other)
    if not all(sides) or max(map(len, sides)) > _MOST_MARKED:
        return [(one, False)], [(other, False)]
    left, right = ([side.key_of(range(n, n + 1)) for n in range(len(side))] for side in sides)
    changes = [
        (range(a, b), range(c, d))
        for _, a, b, c, d in SequenceMatcher(None, left, right, autojunk=False).get_opcodes()
        if sides[0].key_of(range(a, b)) != sides[1].key_of(range(c, d))
    ]
    return (
        with_marks(sides[0], [tokens for tokens, _ in changes]),
        with_marks(sides[1], [tokens for _, tokens in changes]),
    )


def with_marks(words: Words, changes: list[range]) -> Marked:
    pieces, done = [], 0
    for tokens in filter(None, changes):
        start, end = words.starts[tokens[0]], words.ends[tokens[-1]]
        pieces += [(words.text[done:start], False), (words.text[start:end], True)]
        done = end
    return [piece for piece in [*pieces, (words.text[done:], False)] if piece[0]]
