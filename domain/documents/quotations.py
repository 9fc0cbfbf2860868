"""Whether a document holds the words that a claim quotes.

docs/reference/full-texts.md gives the rules.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, islice, product
from typing import NamedTuple

from verdict_ledger.domain.documents.events import RESULTS, Passage, QuotationResult
from verdict_ledger.domain.documents.pages import without_running_lines
from verdict_ledger.domain.documents.sentences import Sentences
from verdict_ledger.domain.documents.words import Words

# How alike a part and a passage must be, out of 100, for the result to be `near`.
NEAR = 90
# How much is kept on each side of a passage: so many words, within so many characters.
CONTEXT, _CONTEXT_CHARACTERS = 25, 400
# These limit the work on one claim. Evidence with more parts is not treated as a quotation, and a
# longer part is found only if it matches word for word.
MOST_PARTS, LONGEST_NEAR = 30, 20_000
_MOST_SENTENCES, _MOST_PLACES = 100, 10_000
# Fuzzy search takes quadratic time, so a long part is located by this many letters at each end.
_ANCHOR = 200
# A part this short occurs in almost any paper, so it proves nothing outside its sentence.
_FEW_WORDS = 4
_ELLIPSIS = re.compile(r"\u2026|\.(?:\s?\.){2,}")
_SENTENCE_OR_ELLIPSIS = re.compile(rf"{_ELLIPSIS.pattern}|(?<=[.!?])\s+(?=[^\sa-z\d])")


class Finding(NamedTuple):
    result: QuotationResult
    passages: list[Passage]

    @property
    def rank(self) -> tuple[int, int]:
        """A sort key, by which the better finding is the greater."""
        return -RESULTS.index(self.result), sum(passage.exact for passage in self.passages)


@dataclass
class _Part:
    """A stretch of a claim's evidence, between ellipses or between the ends of sentences."""

    # Where it begins and ends in the evidence.
    place: list[int]
    words: Words
    # Whether an ellipsis comes before it, and after it.
    cut_before: bool = False
    cut_after: bool = False
    is_last: bool = True

    @cached_property
    def negations(self) -> int:
        return len(Sentences(self.words).negations_in(0, len(self.words)))


class FullText:
    def __init__(self, pages: Sequence[str]) -> None:
        self._pages = pages
        # Without headers and footers, a quotation can run from one page to the next.
        self._body = _RunningText(without_running_lines(pages))

    @cached_property
    def _with_headers(self) -> "_RunningText":
        """The text with its headers, which another program may have quoted inside a sentence."""
        return _RunningText(self._pages)

    def check(self, evidence: str) -> Finding:
        parts = [*islice(_cut(evidence, _ELLIPSIS), MOST_PARTS + 1)]
        if not parts:
            return Finding("unchecked", [])
        if len(parts) <= MOST_PARTS:
            for part in parts[:-1]:
                part.is_last = False
            if found := self._body.exactly(parts) or self._with_headers.exactly(parts):
                return Finding("found", found)
            if near := self._body.nearly(parts) or self._body.in_two_pieces(parts):
                return Finding("near", near)
        sentences = islice(_cut(evidence, _SENTENCE_OR_ELLIPSIS), _MOST_SENTENCES)
        places = [(one, self._body.exactly([one])) for one in sentences]
        return Finding(
            "not_found", [at[0] if at else Passage(part=one.place) for one, at in places]
        )

    def is_repeated_in(self, text: str) -> bool:
        """Whether another text holds a few consecutive lines of this document."""
        key, size = Words(text).key, min(100, len(self._body.words.key) // 2 + 1)
        stretches = (key[at : at + size] for at in range(0, len(key) - size + 1, size))
        return any(stretch in self._body.words.key for stretch in stretches)


def _cut(evidence: str, separator: re.Pattern[str]) -> Iterator[_Part]:
    """The parts of the evidence between separators, leaving out any that have no words."""
    edges = [
        0,
        *(edge for found in separator.finditer(evidence) for edge in found.span()),
        len(evidence),
    ]
    at_ellipses, end = separator is _ELLIPSIS, len(evidence)
    parts = (
        _Part(
            [start, stop],
            Words(evidence[start:stop]),
            at_ellipses and start > 0,
            at_ellipses and stop < end,
        )
        for start, stop in zip(edges[::2], edges[1::2], strict=True)
    )
    return (part for part in parts if part.words)


class _RunningText:
    """A document's pages, joined into one text. A place in it is a range of tokens."""

    def __init__(self, pages: Sequence[str]) -> None:
        self.words = Words("\n".join(pages))
        self._sentences = Sentences(self.words)
        self._page_ends = [*accumulate(len(page) + 1 for page in pages)]

    def exactly(self, parts: list[_Part]) -> list[Passage] | None:
        """The passages, if each part is there whole and in order, with its sense unchanged."""
        places = self._in_order(parts, self._is_faithful)
        return [*map(self._passage, parts, places)] if places else None

    def _in_order(
        self, parts: list[_Part], fits: Callable[[_Part, range, range | None], bool]
    ) -> list[range]:
        """A place for each part, in order and as close together as possible, or an empty list."""
        # Each way of placing the parts so far, in the order in which they end.
        ways: list[list[range]] = [[]]
        for part in parts:
            ends, longer = [way[-1].stop if way else 0 for way in ways], []
            for place in self._places(part.words.key):
                if (nearest := bisect_right(ends, place.start) - 1) >= 0:
                    way = ways[nearest]
                    longer += [[*way, place]] * fits(part, place, way[-1] if way else None)
            if not (ways := longer):
                return []
        return min(ways, key=lambda way: way[-1].start - way[0].start)

    def _is_faithful(self, part: _Part, place: range, last: range | None) -> bool:
        """Whether quoting only this place keeps its sense. `last` is the previous part's place."""
        sentences = self._sentences
        if last and (
            sentences.negations_after(last, cut=True, following=place)
            or (min(len(last), len(place)) <= _FEW_WORDS and sentences.are_spliced(last, place))
        ):
            return False
        return not (
            self.words.cuts_a_number(place)
            or sentences.negations_before(place, cut=part.cut_before, last=last)
            or (part.is_last and sentences.negations_after(place, cut=part.cut_after))
            # Spacing does not count, and "not able" has the letters of "notable".
            or part.negations != len(sentences.negations_in(place.start, place.stop))
        )

    def nearly(self, parts: list[_Part]) -> list[Passage] | None:
        """The passages, if each part is there or is much like a passage, in any order."""
        places = self._in_order(parts, lambda *_: True)
        for part in parts[len(places) :]:
            if not (
                place := next(self._places(part.words.key), None) or self._alike(part.words.key)
            ):
                return None
            places.append(place)
        passages = []
        for part, last, place, following in zip(
            parts, [None, *places], places, [*places[1:], None], strict=False
        ):
            # The passage takes in any negation that was left out, so that a reader sees it marked.
            shown = [place[0], place[-1]]
            shown += self._sentences.negations_before(place, cut=part.cut_before, last=last)
            shown += self._sentences.negations_after(place, cut=part.cut_after, following=following)
            passages.append(self._passage(part, range(min(shown), max(shown) + 1)))
        return passages

    def in_two_pieces(self, parts: list[_Part]) -> list[Passage] | None:
        """The two passages, if one ends a line and the other begins a line on a page nearby.

        A footnote, a figure or another column may have come between the pieces. But so may the rest
        of the true sentence, so a person must look.
        """
        if len(parts) > 1 or len((quoted := parts[0].words).key) > LONGEST_NEAR:
            return None
        cuts, (start, end) = range(2, len(quoted) - 1), parts[0].place
        # The first cut after which the words before it are nowhere in the document.
        too_far = bisect_left(
            cuts, True, key=lambda n: quoted.key_of(range(n)) not in self.words.key
        )
        for cut in (quoted.starts[n] for n in cuts[:too_far][-3:]):
            head = _Part([start, start + cut], Words(quoted.text[:cut]))
            tail = _Part([start + cut, end], Words(quoted.text[cut:]))
            places = (islice(self._places(piece.words.key), 20) for piece in (head, tail))
            for one, other in product(*places):
                pages_apart = abs(self._page_of(other.start) - self._page_of(one[-1]))
                if pages_apart <= 2 and all(map(self._begins_line, (one.stop, other.start))):
                    return [self._passage(head, one), self._passage(tail, other)]
        return None

    def _places(self, key: str) -> Iterator[range]:
        """Each place where the key occurs without cutting a word or a number."""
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
        """The place that is most like the key, if it is alike enough to be `near`."""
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

        # The match has the key's length, so words that were added or dropped shift its ends. Try
        # moving each end by a few tokens.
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
        before, passage, following = (re.sub(r"\s+", " ", stretch) for stretch in stretches)
        return Passage(
            part=part.place,
            exact=words.key_of(place) == part.words.key,
            page=self._page_of(place.start),
            context=before + passage + following.rstrip(),
            marked=[len(before), len(before) + len(passage)],
        )
