"""Which observations a rating adds, and to which series."""

from collections.abc import Iterator
from enum import IntEnum
from itertools import islice
from typing import NamedTuple

from verdict_ledger.domain.drift.monitors import SeriesKind
from verdict_ledger.domain.items.events import Rating
from verdict_ledger.domain.items.state import Rater, Revision
from verdict_ledger.domain.record import Record
from verdict_ledger.domain.rubrics import codes
from verdict_ledger.domain.rubrics.model import VERDICT
from verdict_ledger.domain.rubrics.scoring import VERDICTS, Scorer

# Pairs grow with the square of a panel, so only an item's first raters form them.
PAIRED_RATERS = 8
# An item's first people are looked for among this many.
SEARCHED_RATERS = 100
RUNS_REMEMBERED = 20
ANYONE = "*"


def monitored(scorer: Scorer) -> dict[str, int]:
    """The series of a rubric, each with its place in an assessment's code."""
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
    """Since * is a valid handle, it is the kind that tells a pooled series from a pair."""

    kind: SeriesKind
    first: str
    second: str


TEAM = SeriesName("team", ANYONE, ANYONE)
# A judge's model and prompt.
Setup = tuple[str | None, str | None]


class Repeat(IntEnum):
    """Whether a rating is a judge's second look at an item."""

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
    provenance = getattr(event, "provenance", None)
    return event.model, provenance.prompt_id if provenance else None


def comparisons(
    revision: Revision, event: Rating, scorer: Scorer
) -> Iterator[tuple[SeriesName, Rater, Rater, str]]:
    """Each series that a rating adds to, the two raters in its order, and their codes joined.

    A dimension is observed where both codes have a label.
    """
    raters, rater = revision.raters, revision.raters[event.rater]
    arrivals = [*islice(revision.heard_from, SEARCHED_RATERS)]
    new = _newly_said(revision, rater, event, scorer)
    if rater.name in (panel := arrivals[:PAIRED_RATERS]):
        for name in panel:
            if (other := raters.get(name)) and other is not rater:
                theirs = _independent(revision, other, scorer)
                if rater.name < name:
                    yield SeriesName("pair", rater.name, name), rater, other, new + theirs
                else:
                    yield SeriesName("pair", name, rater.name), other, rater, theirs + new
    present = [raters[name] for name in arrivals if name in raters]
    people = [person for person in present if person.kind == "human"][:2]
    # Everyone is compared with the first person, and the first person with the second.
    if not people:
        return
    if rater is not people[0]:
        first = _independent(revision, people[0], scorer)
        yield SeriesName("rater", rater.name, ANYONE), rater, people[0], new + first
        if rater is people[-1]:
            yield SeriesName("rater", people[0].name, ANYONE), people[0], rater, first + new
            yield TEAM, people[0], rater, first + new
        return
    for other in present:
        if other is not rater:
            theirs = _independent(revision, other, scorer)
            yield SeriesName("rater", other.name, ANYONE), other, rater, theirs + new
            if other is people[-1]:
                yield SeriesName("rater", rater.name, ANYONE), rater, other, new + theirs
                yield TEAM, rater, other, new + theirs


def sidings(
    revision: Revision, event: Rating, scorer: Scorer
) -> Iterator[tuple[SeriesName, int, int, int]]:
    """Where two raters differ and a third gives one's label. A newcomer and the first two count.

    It gives the pair, the place in their codes, the position of their comparison, and the side.
    """
    panel, rater = [*islice(revision.heard_from, PAIRED_RATERS)], revision.raters[event.rater]
    first, second = (revision.raters.get(name) for name in panel[:2])
    if len(rater.ratings) > 1 or rater.name not in panel[2:] or not (first and second):
        return
    trio = (first, second, rater)
    for index, odd in codes.odd_ones_out(*[_independent(revision, r, scorer) for r in trio]):
        alone = trio[odd]
        for other in trio:
            if other is not alone:
                names = (alone.name, other.name)
                position = max(alone.position, other.position)
                yield SeriesName("pair", *sorted(names)), index, position, names[0] < names[1]


def _independent(revision: Revision, rater: Rater, scorer: Scorer) -> str:
    if scorer is revision.scorer:
        return rater.independent.code
    return revision.independent(rater, scorer).code


def _newly_said(revision: Revision, rater: Rater, event: Rating, scorer: Scorer) -> str:
    """The rater's independent labels, on only those series that this rating has just set."""
    code = _independent(revision, rater, scorer)
    if len(rater.ratings) == 1:
        return code
    if rater.kind == "human":
        return codes.without(code, revision.merged(rater.in_effect[:-1], scorer).code)
    own = revision.assess(event.scores, event.rubric_version, scorer)
    # A judge's re-run is a new verdict only if it touched a score that the rule uses.
    decisive = own.scores.keys() & {*scorer.rubric.approve, *scorer.weights}
    return codes.with_verdict_of(own.code, code if decisive else None)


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
    """Its labels, and whether they are ordered."""
    if dimension == VERDICT:
        return list(VERDICTS), False
    return scorer.scales[dimension].categories, scorer.scales[dimension].ordered
