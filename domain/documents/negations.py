"""The negations that a quotation leaves out, although all of its own words are in the document."""

import re
from bisect import bisect_left, bisect_right
from functools import cached_property
from itertools import pairwise

from verdict_ledger.domain.documents.words import Words
from verdict_ledger.domain.keyboard import as_typed

_NEGATION = re.compile(
    r"no|not|non|nor|none|never|neither|nobody|nothing|nowhere|without|cannot|unable|hardly"
    r"|scarcely|fail(?:s|ed)?|lack(?:s|ed)?|\w+n't"
)
# A full stop may have the numbers of references after it.
_STOP = re.compile(r"""[.!?]["'\u2019\u201d)\]\d,\u2013-]{0,30}\s+(?=[^\sa-z\d])""")
_SAME_CLAUSE = re.compile(r"""[\s"'\u2018\u201c(\[*_]+""")
# In words. A table has no full stops, and so counts as several sentences.
_LONGEST_SENTENCE = 300


class Negations:
    """Each method gives tokens of the document. A place is a range of them."""

    def __init__(self, words: Words) -> None:
        self._words = words

    def before(self, place: range, *, cut: bool, last: range | None = None) -> list[int]:
        """One that touches the place or, if an ellipsis has `cut` it, any in its sentence.

        `last` is the place of the part before the ellipsis.
        """
        first = start = place.start
        if cut:
            first = self._sentences[bisect_right(self._sentences, start) - 1]
        elif start and _SAME_CLAUSE.fullmatch(self._words.before(start)):
            first -= 1
        return self.within(max(first, last.stop if last else 0), start)

    def after(self, place: range, *, cut: bool, following: range | None = None) -> list[int]:
        words, stop = self._words, place.stop
        if cut:
            end = self._sentences[bisect_left(self._sentences, stop)]
            return self.within(stop, min(end, following.start) if following else end)
        # "It was safe no matter what" may be cut short, but "it did not" may not.
        touches = stop < len(words) and words.before(stop).isspace()
        return [stop] if touches and words.key_of(range(stop, stop + 1)) == "not" else []

    def within(self, start: int, stop: int) -> list[int]:
        return self._tokens[bisect_left(self._tokens, start) : bisect_left(self._tokens, stop)]

    @cached_property
    def _tokens(self) -> list[int]:
        text, starts, ends = self._words.text, self._words.starts, self._words.ends
        words = [text[start:end] for start, end in zip(starts, ends, strict=True)]
        spelt = {word: re.sub(r"[-\s]", "", as_typed(word)) for word in set(words)}
        negative = {word for word in spelt if _NEGATION.fullmatch(spelt[word])}
        return [token for token, word in enumerate(words) if word in negative]

    @cached_property
    def _sentences(self) -> list[int]:
        """The first token of each, and then the end."""
        words = self._words
        stops = (bisect_left(words.starts, stop.end()) for stop in _STOP.finditer(words.text))
        edges = sorted({0, *stops, len(words)})
        cuts = (at for one, other in pairwise(edges) for at in range(one, other, _LONGEST_SENTENCE))
        return [*cuts, len(words)]
