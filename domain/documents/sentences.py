"""A text's sentences and negations, which show whether a quotation has changed the sense."""

import re
from bisect import bisect_left, bisect_right
from functools import cached_property
from itertools import pairwise

from verdict_ledger.domain.documents.words import Words
from verdict_ledger.domain.keyboard import as_typed

_NEGATION = re.compile(
    r"no|not|nor|none|never|neither|nobody|nothing|nowhere|without|cannot|unable|hardly"
    r"|scarcely|fail(?:s|ed)?|lack(?:s|ed)?|\w+n't"
)
# A full stop may have the numbers of references after it.
_STOP = re.compile(r"""[.!?]["'\u2019\u201d)\]\d,\u2013-]{0,30}\s+(?=[^\sa-z\d])""")
_SAME_CLAUSE = re.compile(r"""[\s"'\u2018\u201c(\[*_]+""")
# In words. A table has no full stops, and so counts as several sentences.
_LONGEST_SENTENCE = 300


class Sentences:
    """A negation is given as its token, and a place is a range of tokens."""

    def __init__(self, words: Words) -> None:
        self._words = words

    def negations_before(self, place: range, *, cut: bool, last: range | None = None) -> list[int]:
        """The negations before a place that a quotation of it would leave out.

        Usually only the word just before counts. If an ellipsis has `cut` the sentence, any earlier
        word of it counts, back to `last`, which is the place of the previous part.
        """
        first = start = place.start
        if cut:
            first = self._starts[bisect_right(self._starts, start) - 1]
        elif start and _SAME_CLAUSE.fullmatch(self._words.before(start)):
            first -= 1
        if first < start and self._words.key_of(range(start - 1, start)) == "non":
            return [start - 1]
        return self.negations_in(max(first, last.stop if last else 0), start)

    def negations_after(
        self, place: range, *, cut: bool, following: range | None = None
    ) -> list[int]:
        """The negations after a place that a quotation of it would leave out."""
        words, stop = self._words, place.stop
        if cut:
            end = self._starts[bisect_left(self._starts, stop)]
            return self.negations_in(stop, min(end, following.start) if following else end)
        # Quoting "it was safe" from "it was safe no matter what" keeps the sense. Quoting "it did"
        # from "it did not" reverses it. So only "not" counts here.
        touches = stop < len(words) and words.before(stop).isspace()
        return [stop] if touches and words.key_of(range(stop, stop + 1)) == "not" else []

    def are_spliced(self, one: range, other: range) -> bool:
        """Whether one place ends inside a sentence, and the other begins inside a later one."""
        sentences = self._starts
        end = sentences[bisect_left(sentences, one.stop)]
        return one.stop < end < other.start != sentences[bisect_left(sentences, other.start)]

    def negations_in(self, start: int, stop: int) -> list[int]:
        return self._negations[
            bisect_left(self._negations, start) : bisect_left(self._negations, stop)
        ]

    @cached_property
    def _negations(self) -> list[int]:
        text, starts, ends = self._words.text, self._words.starts, self._words.ends
        words = [text[start:end] for start, end in zip(starts, ends, strict=True)]
        spelt = {word: re.sub(r"[-\s]", "", as_typed(word)) for word in set(words)}
        negative = {word for word in spelt if _NEGATION.fullmatch(spelt[word])}
        return [token for token, word in enumerate(words) if word in negative]

    @cached_property
    def _starts(self) -> list[int]:
        """The first token of each sentence, and then the end of the text."""
        words = self._words
        stops = (bisect_left(words.starts, stop.end()) for stop in _STOP.finditer(words.text))
        edges = sorted({0, *stops, len(words)})
        cuts = (at for one, other in pairwise(edges) for at in range(one, other, _LONGEST_SENTENCE))
        return [*cuts, len(words)]
