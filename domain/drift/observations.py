"""Which observations a rating adds, and to which series."""

from collections.abc import Iterator, Sequence
from enum import IntEnum
from functools import lru_cache
from itertools import compress, count, islice
from operator import attrgetter, ne
from typing import NamedTuple, TypeVar

from verdict_ledger.domain.drift.monitors import SeriesKind
from verdict_ledger.domain.items.events import Rating
from verdict_ledger.domain.items.state import Rater, Revision
from verdict_ledger.domain.judges.versions import prompt_id_of
from verdict_ledger.domain.record import Record
from verdict_ledger.domain.rubrics import codes
from verdict_ledger.domain.rubrics.model import VERDICT
from verdict_ledger.domain.rubrics.scoring import VERDICTS, Scorer

# Pairs grow with the square of a panel, so only an item's first raters form them.
PAIRED_RATERS = 8
# An item's first people are looked for among this many.
SEARCHED_RATERS = 100
# How far back to look for a judge's earlier runs on an item, or its earlier setups in a series.
RUNS_REMEMBERED = 20
ANYONE = "*"
# How many partners one observation has.
PARTNERS_EACH = {"pair": 0, "rater": 1, "team": 2}
Side = TypeVar("Side")
_NAME = attrgetter("name")


def monitored(scorer: Scorer) -> dict[str, int]:
    """The dimensions that are monitored, each with its index in an assessment's code."""
    return {
        name: index
        for index, name in enumerate(scorer.series)
        if (
            len(scorer.scales) > 1 and scorer.rubric.approve
            if name == VERDICT
            else scorer.scales[name].categories
        )
    }


class SeriesName(NamedTuple):
    """Who a series compares. `kind` is needed because * is also a valid handle."""

    kind: SeriesKind
    first: str
    second: str


TEAM = SeriesName("team", ANYONE, ANYONE)
# Each rating needs several names, and finding one is three times as quick as making it.
series_name = lru_cache(maxsize=20_000)(SeriesName)
# A judge's model and prompt.
Setup = tuple[str | None, str | None]


class Repeat(IntEnum):
    """Whether a judge had rated the item before, and if so with the same model and prompt."""

    NO = 0
    NEW_SETUP = 1
    SAME_SETUP = 2


def occasion_of(
    revision: Revision, record: Record[Rating], scorer: Scorer
) -> tuple[int, tuple[str, bool], str, Repeat]:
    """A rating's position, time, topic and kind of repeat, as `Observations` holds them."""
    rater, topic = revision.raters[record.event.rater], scorer.policy.topic
    again = rater.kind == "judge" and len(rater.ratings) > 1
    return (
        record.position,
        (record.occurred_at or record.recorded_at, not record.occurred_at),
        revision.tags.get(topic, "") if topic else "",
        _repeat(rater) if again else Repeat.NO,
    )


def _repeat(judge: Rater) -> Repeat:
    *earlier, last = (record.event for record in judge.ratings[-RUNS_REMEMBERED:])
    alike = [event for event in earlier if _setup_in(event) == _setup_in(last)]
    for events, repeat in ((alike, Repeat.SAME_SETUP), (earlier, Repeat.NEW_SETUP)):
        if last.scores.keys() <= {name for event in events for name in event.scores}:
            return repeat
    return Repeat.NO


def setup_of(rater: Rater) -> Setup | None:
    return _setup_in(rater.ratings[-1].event) if rater.kind == "judge" and rater.ratings else None


def _setup_in(event: Rating) -> Setup:
    return event.model, prompt_id_of(event)


def comparisons(
    revision: Revision, event: Rating, scorer: Scorer
) -> Iterator[tuple[SeriesName, Rater, Rater, str, str]]:
    """Each series that a rating adds to, the two raters in its order, and their codes.

    A dimension is observed where both codes have a label.
    """
    raters, rater = revision.raters, revision.raters[event.rater]
    arrivals = [*islice(revision.heard_from, SEARCHED_RATERS)]
    rater_name, new_code = rater.name, _newly_scored(revision, rater, event, scorer)
    if rater_name in (panel := arrivals[:PAIRED_RATERS]):
        for name in panel:
            if (other := raters.get(name)) and other is not rater:
                other_code = _independent(revision, other, scorer)
                if rater_name < name:
                    yield series_name("pair", rater_name, name), rater, other, new_code, other_code
                else:
                    yield series_name("pair", name, rater_name), other, rater, other_code, new_code
    people = []
    for name in arrivals:
        if (other := raters.get(name)) and other.kind == "human":
            people.append(other)
            if len(people) == 2:
                break
    # Everyone is compared with the first person, and the first person with the second.
    if not people:
        return
    first = people[0]
    first_code = new_code if first is rater else _independent(revision, first, scorer)
    for other in map(raters.get, arrivals) if first is rater else (rater,):
        if other and other is not first:
            code = new_code if other is rater else _independent(revision, other, scorer)
            yield series_name("rater", other.name, ANYONE), other, first, code, first_code
            if other is people[-1]:
                yield series_name("rater", first.name, ANYONE), first, other, first_code, code
                yield TEAM, first, other, first_code, code


def partner_of(revision: Revision, rater: Rater, pair: Sequence[str]) -> Rater | None:
    """Who a rater is compared with: the other of `pair`, or else the first other person."""
    present = (revision.raters.get(name) for name in pair or revision.heard_from)
    return next((r for r in present if r and r is not rater and (pair or r.kind == "human")), None)


def partners_of(kind: SeriesKind, first: Side, second: Side) -> tuple[Side, ...]:
    """The sides of a comparison that change from one to the next in this kind of series."""
    return (first, second)[2 - PARTNERS_EACH[kind] :]


def third_opinions(
    revision: Revision, event: Rating, scorer: Scorer
) -> Iterator[tuple[SeriesName, str, str, str, int]]:
    """A newcomer and an item's first two raters each give a third opinion on the other two.

    For each such pair it gives their series, their codes, the third rater's code, and the
    position of their own comparison.
    """
    panel, rater = [*islice(revision.heard_from, PAIRED_RATERS)], revision.raters[event.rater]
    if len(rater.ratings) > 1 or rater.name not in panel[2:]:
        return
    first, second = revision.raters.get(panel[0]), revision.raters.get(panel[1])
    if first and second:
        a, b, c = sorted((first, second, rater), key=_NAME)
        x, y, z = [_independent(revision, each, scorer) for each in (a, b, c)]
        yield series_name("pair", a.name, b.name), x, y, z, max(a.position, b.position)
        yield series_name("pair", a.name, c.name), x, z, y, max(a.position, c.position)
        yield series_name("pair", b.name, c.name), y, z, x, max(b.position, c.position)


def sidings(
    xs: bytes, ys: bytes, thirds: bytes, compared_at: Sequence[int], completed_at: Sequence[int]
) -> tuple[list[tuple[int, int]], list[int]]:
    """Where a pair differed on one dimension and a third rater gave the label of one of them.

    It returns the columns `sidings` and `sided_at` of `Observations`.
    """
    differing = compress(count(), map(ne, xs, ys))
    taken = [at for at in differing if thirds[at] == xs[at] or thirds[at] == ys[at]]
    sides = [(compared_at[at], int(thirds[at] == ys[at])) for at in taken]
    return sides, [completed_at[at] for at in taken]


def _independent(revision: Revision, rater: Rater, scorer: Scorer) -> str:
    if scorer is revision.scorer:
        return rater.independent.code
    return revision.independent(rater, scorer).code


def _newly_scored(revision: Revision, rater: Rater, event: Rating, scorer: Scorer) -> str:
    """The rater's independent labels, on only those series that this rating has just set."""
    code = _independent(revision, rater, scorer)
    if len(rater.ratings) == 1:
        return code
    if rater.kind == "human":
        return codes.without(code, revision.merged(rater.in_effect[:-1], scorer).code)
    rerun = revision.assess(event.scores, event.rubric_version, scorer)
    # A judge's re-run is a new verdict only if it touched a score that the rule uses.
    decisive = rerun.scores.keys() & {*scorer.rubric.approve, *scorer.weights}
    return codes.with_verdict_of(rerun.code, code if decisive else None)


def comparable(one: Scorer, other: Scorer, dimension: str) -> bool:
    """Whether both versions put ratings of this dimension into the same categories."""
    if dimension == VERDICT:
        return True
    scales = one.scales.get(dimension), other.scales.get(dimension)
    return bool(scales[0] and scales[1] and scales[0].layout == scales[1].layout)


def carries_over(old: Scorer, new: Scorer, dimension: str) -> bool:
    """Whether a series goes on from one version of its rubric to the next, or else restarts."""
    same_topics = old.policy.topic == new.policy.topic
    return dimension != VERDICT and same_topics and comparable(old, new, dimension)


def scale_of(scorer: Scorer, dimension: str) -> tuple[list[str], bool]:
    """A dimension's labels, and whether they are ordered."""
    if dimension == VERDICT:
        return list(VERDICTS), False
    return scorer.scales[dimension].categories, scorer.scales[dimension].ordered
