"""Counting the votes on one dimension: in total, and for each value of a tag."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from verdict_ledger.domain.drift.observations import comparable
from verdict_ledger.domain.items.tags import value_of
from verdict_ledger.domain.rubrics.model import Kind
from verdict_ledger.domain.rubrics.scoring import Scorer
from verdict_ledger.projections.agreement.table import VOTES, Pattern, models_in, pattern_of
from verdict_ledger.projections.engine import packing
from verdict_ledger.projections.engine.store import Above, AnyOf, Piece, Store, Where
from verdict_ledger.projections.withdrawals.table import WITHDRAWN


@dataclass(slots=True)
class BasisVotes:
    """The votes on one basis."""

    # How many revisions have each pattern of votes.
    patterns: Counter[Pattern] = field(default_factory=Counter)
    # A pattern, a judge in it, and a model behind that judge's label.
    models: set[tuple[Pattern, str, str]] = field(default_factory=set)
    # For aspects only: a pattern, and a person in it who could by then see the others' labels.
    late: Counter[tuple[Pattern, str]] = field(default_factory=Counter)
    # For aspects only: the patterns with two or more raters, by item.
    by_item: defaultdict[str, list[Pattern]] = field(default_factory=lambda: defaultdict(list))


@dataclass(slots=True)
class VoteCounts:
    """All that is needed to measure agreement on some items, and to give its cautions."""

    # On the basis that was asked for and, if a rating was retracted, on `first`.
    by_basis: defaultdict[str, BasisVotes] = field(default_factory=lambda: defaultdict(BasisVotes))
    # By judge, and by whether an earlier rating stands in.
    failures: Counter[tuple[str, bool]] = field(default_factory=Counter)
    retractions: Counter[tuple[Kind, str]] = field(default_factory=Counter)
    withdrawn: Counter[tuple[Kind, str]] = field(default_factory=Counter)
    other_scale: int = 0


_Tallied = tuple[VoteCounts, tuple[Any, ...], int]


def read_counts(
    store: Store,
    versions: Sequence[Scorer],
    dimension: str,
    basis: str,
    where: Where,
    group_by: str | None,
) -> tuple[VoteCounts, dict[str | None, VoteCounts]]:
    """The counts for all the items, and for each value of the tag `group_by`.

    Items under a version of the rubric with another scale are counted only in `other_scale`.
    """
    reader = _CountsReader(store, where, group_by)
    versions_by_index: dict[int, list[int]] = {}
    left_out = []
    for number, scorer in enumerate(versions, 1):
        if comparable(scorer, versions[-1], dimension):
            versions_by_index.setdefault(scorer.series.index(dimension), []).append(number)
        else:
            left_out.append(number)
    reader.read_failures()
    reader.read_retractions()
    for counted_basis in {basis, "first"} if reader.whole.retractions else {basis}:
        for index, numbers in versions_by_index.items():
            reader.read_votes(counted_basis, numbers, dimension, index)
    if left_out:
        for counts, _, count in reader.tally(["version"], {"version": AnyOf(left_out)}):
            counts.other_scale += count
    return reader.whole, reader.parts


def add_withdrawn(
    store: Store,
    where: Where,
    group_by: str | None,
    whole: VoteCounts,
    parts: Mapping[str | None, VoteCounts],
) -> None:
    """Count each rater's withdrawn ratings. A tag's value with only such ratings gets no part."""
    rows = store.tally(WITHDRAWN, ("raters", "tags"), {**where, "raters": Above("")})
    for (raters, tags), items in rows.items():
        part = parts.get(value_of(packing.unpack_tags(tags), group_by)) if group_by else None
        for counts in filter(None, (whole, part)):
            for rater in packing.unpack_panel(raters):
                counts.withdrawn[rater] += items


class _CountsReader:
    def __init__(self, store: Store, where: Where, group_by: str | None) -> None:
        self._store, self._where, self._group_by = store, where, group_by
        self.whole = VoteCounts()
        self.parts: dict[str | None, VoteCounts] = defaultdict(VoteCounts)

    def tally(self, columns: list[str | Piece], where: Where) -> Iterator[_Tallied]:
        """Each combination of values with its count, once for the total and once for its tag."""
        asked = [*columns, "tags"] if self._group_by else columns
        for values, count in self._store.tally(VOTES, asked, {**self._where, **where}).items():
            yield self.whole, values[: len(columns)], count
            if self._group_by:
                value = value_of(packing.unpack_tags(values[-1]), self._group_by)
                yield self.parts[value], values[:-1], count

    def read_failures(self) -> None:
        for counts, (failed, panel), n in self.tally(["failed", "panel"], {"failed": Above("")}):
            rated = packing.unpack_panel(panel)
            for name in packing.unpack_names(failed):
                counts.failures[name, ("judge", name) in rated] += n

    def read_retractions(self) -> None:
        for counts, (retracted,), count in self.tally(["retracted"], {"retracted": Above("")}):
            for rater in packing.unpack_panel(retracted):
                counts.retractions[rater] += count

    def read_votes(self, basis: str, versions: list[int], dimension: str, series: int) -> None:
        where: Where = {"version": AnyOf(versions)}

        def tally(panel: str, column: str, where: Where) -> list[_Tallied]:
            votes = packing.votes_on(column, series)
            return list(self.tally([panel, votes, "models", "retracted"], where))

        rows = tally("panel", "independent" if basis == "first" else basis, where)
        if basis == "first":
            # Only a revision with a retraction stores this basis.
            rows = [(counts, values, count) for counts, values, count in rows if not values[-1]]
            rows += tally("first_panel", "first", {**where, "retracted": Above("")})
        for counts, (panel, votes, models, _), count in rows:
            on_basis, pattern = counts.by_basis[basis], pattern_of(panel, votes)
            on_basis.patterns[pattern] += count
            if models:
                on_basis.models.update((pattern, *used) for used in models_in(models, dimension))
