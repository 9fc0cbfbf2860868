"""Whether a document holds the words that a claim quotes. docs/full-texts.md gives the rules."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate, islice, product
from typing import NamedTuple

from verdict_ledger.domain.documents.events import RESULTS, Passage, QuotationResult
from verdict_ledger.domain.documents.negations import Negations
from verdict_ledger.domain.documents.pages import without_running_lines
from verdict_ledger.domain.documents.words import Words

NEAR = 90
# How much is kept on each side of a passage: so many words, within so many characters.
CONTEXT, _CONTEXT_CHARACTERS = 25, 400
# These bound the work on one claim. Evidence in more parts is no quotation, and a longer part is
# found only word for word.
MOST_PARTS, LONGEST_NEAR = 30, 20_000
_MOST_SENTENCES, _MOST_PLACES = 100, 10_000
# A longer part is placed by its first and last letters, since the search takes the square of it.
_ANCHOR = 200
# The fewest letters on each side of an interruption.
_PIECE = 12
_ELLIPSIS = re.compile(r"\u2026|\.(?:\s?\.){2,}")
_SENTENCE_OR_ELLIPSIS = re.compile(rf"{_ELLIPSIS.pattern}|(?<=[.!?])\s+(?=[^\sa-z\d])")


class Finding(NamedTuple):
    result: QuotationResult
    passages: list[Passage]

    @property
    def rank(self) -> tuple[int, int]:
        """The better of two is the greater."""
        return -RESULTS.index(self.result), sum(passage.exact for passage in self.passages)


class _Part(NamedTuple):
    # Where it begins and ends in the evidence.
    place: list[int]
    words: Words
    # Whether an ellipsis comes before it, and after it.
    cut_before: bool = False
    cut_after: bool = False


class FullText:
    def __init__(self, pages: Sequence[str]) -> None:
        self._pages = pages
        # So that a quotation can run from one page to the next.
        self._body = _Printing(without_running_lines(pages))

    @cached_property
    def _whole(self) -> "_Printing":
        """Another program may have quoted a header as if it were part of the sentence."""
        return _Printing(self._pages)

    def check(self, evidence: str) -> Finding:
        parts = [*islice(_cut(evidence, _ELLIPSIS), MOST_PARTS + 1)]
        if not parts:
            return Finding("unchecked", [])
        if len(parts) <= MOST_PARTS:
            if found := self._body.exactly(parts) or self._whole.exactly(parts):
                return Finding("found", found)
            if len(parts) == 1 and (found := self._body.interrupted(parts[0])):
                return Finding("found", found)
            if near := self._body.nearly(parts):
                return Finding("near", near)
        sentences = islice(_cut(evidence, _SENTENCE_OR_ELLIPSIS), _MOST_SENTENCES)
        places = [(one, self._body.exactly([one])) for one in sentences]
        return Finding(
            "not_found", [at[0] if at else Passage(part=one.place) for one, at in places]
        )

    def is_repeated_in(self, text: str) -> bool:
        """Whether a text holds a few lines of it in a row."""
        key, size = Words(text).key, min(100, len(self._body.words.key) // 2 + 1)
        stretches = (key[at : at + size] for at in range(0, len(key) - size + 1, size))
        return any(stretch in self._body.words.key for stretch in stretches)


def _cut(evidence: str, at: re.Pattern[str]) -> Iterator[_Part]:
    edges = [0, *(edge for found in at.finditer(evidence) for edge in found.span()), len(evidence)]
    cut, end = at is _ELLIPSIS, len(evidence)
    parts = (
        _Part([start, stop], Words(evidence[start:stop]), cut and start > 0, cut and stop < end)
        for start, stop in zip(edges[::2], edges[1::2], strict=True)
    )
    return (part for part in parts if part.words)


class _Printing:
    """Pages run together. A place in them is a range of tokens."""

    def __init__(self, pages: Sequence[str]) -> None:
        self.words = Words("\n".join(pages))
        self._negations = Negations(self.words)
        self._page_ends = [*accumulate(len(page) + 1 for page in pages)]

    def exactly(self, parts: list[_Part]) -> list[Passage] | None:
        """Every part whole and in order, with no negation left out."""
        # Each way of placing the parts so far, in the order in which they end.
        ways: list[list[range]] = [[]]
        negations = self._negations
        for part in parts:
            ends, longer = [way[-1].stop if way else 0 for way in ways], []
            for place in self._places(part.words.key):
                # The nearest way skips the least.
                if (nearest := bisect_right(ends, place.start) - 1) < 0:
                    continue
                last = ways[nearest][-1] if ways[nearest] else None
                if not (
                    (last and negations.after(last, cut=True, following=place))
                    or negations.before(place, cut=part.cut_before, last=last)
                    or (part is parts[-1] and negations.after(place, cut=part.cut_after))
                ):
                    longer.append([*ways[nearest], place])
            if not (ways := longer):
                return None
        return [self._passage(part, place) for part, place in zip(parts, ways[0], strict=True)]

    def interrupted(self, part: _Part) -> list[Passage] | None:
        """In two pieces, as when a footnote, a figure or the other column comes between them.

        One piece must end or begin a page, and the other must begin or end a line nearby.
        """
        words, own = self.words, part.words
        edges = {bisect_left(words.starts, end) for end in (0, *self._page_ends)}
        for edge in sorted(edges):
            at = words.key_ends[edge - 1] if edge else 0
            above, below = words.key[max(0, at - _PIECE) : at], words.key[at : at + _PIECE]
            for cut in (own.key.find(above) + _PIECE, own.key.find(below)):
                if not _PIECE <= cut <= len(own.key) - _PIECE or cut not in own.key_starts:
                    continue
                at = own.starts[own.key_starts.index(cut)]
                start, middle, end = part.place[0], part.place[0] + at, part.place[1]
                head = _Part([start, middle], Words(own.text[:at]))
                tail = _Part([middle, end], Words(own.text[at:]))
                places = (islice(self._places(piece.words.key), 5) for piece in (head, tail))
                for one, other in product(*places):
                    if (
                        edge in (one.stop, other.start)
                        and all(map(self._begins_line, (one.stop, other.start)))
                        and abs(self._page_of(other.start) - self._page_of(one.stop - 1)) <= 2
                        and self._may_interrupt(range(one.stop, other.start))
                        and not self._negations.before(one, cut=part.cut_before)
                        and not self._negations.after(other, cut=part.cut_after)
                    ):
                        return [self._passage(head, one), self._passage(tail, other)]
        return None

    def _may_interrupt(self, between: range) -> bool:
        """A line or two may well be part of the sentence, so they must not be able to change it."""
        if between.stop < between.start or len(between) > CONTEXT:
            return True
        return len(between) > 3 and not self._negations.within(between.start, between.stop)

    def nearly(self, parts: list[_Part]) -> list[Passage] | None:
        places: list[range] = []
        for part in parts:
            exact = [*self._places(part.words.key)]
            later = [place for place in exact if places and place.start >= places[-1].stop]
            if not (place := next(iter(later or exact), None) or self._alike(part.words.key)):
                return None
            places.append(place)
        passages = []
        for part, last, place, following in zip(
            parts, [None, *places], places, [*places[1:], None], strict=False
        ):
            # The passage takes in any negation that was left out, so that a reader sees it marked.
            shown = [place[0], place[-1]]
            shown += self._negations.before(place, cut=part.cut_before, last=last)
            shown += self._negations.after(place, cut=part.cut_after, following=following)
            passages.append(self._passage(part, range(min(shown), max(shown) + 1)))
        return passages

    def _places(self, key: str) -> Iterator[range]:
        """Where it stands from the edge of one word or number to the edge of another."""
        words, at = self.words, -1
        for _ in range(_MOST_PLACES):
            if (at := words.key.find(key, at + 1)) < 0:
                return
            tokens = words.around(at, at + len(key))
            if words.key_of(tokens) == key:
                yield tokens

    def _begins_line(self, token: int) -> bool:
        return token in (0, len(self.words)) or "\n" in self.words.before(token)

    def _page_of(self, token: int) -> int:
        return bisect_right(self._page_ends, self.words.starts[token]) + 1

    def _alike(self, key: str) -> range | None:
        from rapidfuzz import fuzz

        words = self.words
        if len(key) > LONGEST_NEAR or not words:
            return None
        anchors = [key] if len(key) <= 2 * _ANCHOR else [key[:_ANCHOR], key[-_ANCHOR:]]
        found = [fuzz.partial_ratio_alignment(a, words.key, score_cutoff=75) for a in anchors]
        if not (found[0] and found[-1]):
            return None
        place = words.around(found[0].dest_start, found[-1].dest_end)
        if not place or len(words.key_of(place)) > 2 * len(key) + _ANCHOR:
            return None

        def likeness(tokens: range) -> float:
            return fuzz.ratio(key, words.key_of(tokens))

        # That stretch is as long as the part, so it is off by any words that were added or dropped.
        starts = range(max(0, place.start - 6), min(place.start + 7, place.stop))
        place = max((range(start, place.stop) for start in starts), key=likeness)
        stops = range(max(place.start + 1, place.stop - 6), min(place.stop + 6, len(words)) + 1)
        place = max((range(place.start, stop) for stop in stops), key=likeness)
        return place if likeness(place) >= NEAR else None

    def _passage(self, part: _Part, place: range) -> Passage:
        words = self.words
        start, end = words.starts[place.start], words.ends[place.stop - 1]
        first = max(words.starts[max(0, place.start - CONTEXT)], start - _CONTEXT_CHARACTERS)
        after = place.stop + CONTEXT
        last = min(
            words.starts[after] if after < len(words) else len(words.text),
            end + _CONTEXT_CHARACTERS,
        )
        stretches = words.text[first:start], words.text[start:end], words.text[end:last]
        before, own, rest = (re.sub(r"\s+", " ", stretch) for stretch in stretches)
        return Passage(
            part=part.place,
            exact=words.key_of(place) == part.words.key,
            page=self._page_of(place.start),
            context=before + own + rest.rstrip(),
            marked=[len(before), len(before) + len(own)],
        )
