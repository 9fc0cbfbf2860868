"""The boxes of a review's flow diagram, which follows the PRISMA 2020 template."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from verdict_ledger.domain.text import counted
from verdict_ledger.projections.write_up.flow import Flow, by_source, open_counts, reason_counts
from verdict_ledger.projections.write_up.reviews import Review

# Past this many, a box's smallest parts share one line.
MOST_PARTS = 16
Count = tuple[str, int]


@dataclass(frozen=True, slots=True)
class Box:
    title: str
    count: int
    # The parts add up to the count.
    parts: Sequence[Count] = ()
    # Further counts, which are not part of that sum.
    notes: Sequence[Count] = ()
    # A box at the side holds what leaves the flow, unless it joins it.
    joins: bool = False


@dataclass(frozen=True, slots=True)
class Row:
    """The next row's count is this one's, less the sides that leave and plus those that join."""

    box: Box
    sides: list[Box] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Arm:
    heading: str
    # Both arms end with the same steps. Other methods may skip those that follow the first.
    rows: list[Row]


@dataclass(frozen=True, slots=True)
class Diagram:
    arms: list[Arm]
    # Both arms lead to this.
    included: Box
    # An update has these two as well.
    previous: Box | None
    total: Box | None
    remarks: list[str]


def diagram_of(review: Review) -> Diagram:
    update = review.update
    studies = "Identification of new studies" if update else "Identification of studies"
    arms = [Arm(f"{studies} via databases and registers", _rows(review, review.databases))]
    if others := review.other_methods:
        first = next(at for at, flow in enumerate(others) if flow.searches or flow.items)
        arms.append(Arm(f"{studies} via other methods", _rows(review, others[first:], other=True)))
    last = [flows[-1] for flows in (review.databases, others) if flows]
    only_here = _unless_zero(
        (f"Of these, not included at {last[0].follows}", sum(f.approved_only_here for f in last))
    )
    remarks = [*_remarks(review)]
    if not update:
        reports = [("Reports of included studies", review.reports), *only_here]
        included = Box("Studies included in review", review.studies, notes=reports)
        return Diagram(arms, included, None, None, remarks)
    new = [("Reports of new included studies", update.new_reports)]
    new += _unless_zero(("New reports of previous studies", update.further_reports))
    previous = [
        ("Reports of studies included in previous version of review", update.previous_reports)
    ]
    total = [("Reports of total included studies", review.reports)]
    return Diagram(
        arms,
        Box("New studies included in review", update.new_studies, notes=new + only_here),
        Box(
            "Studies included in previous version of review", update.previous_studies, (), previous
        ),
        Box("Total studies included in review", review.studies, notes=total),
        remarks,
    )


def _remarks(review: Review) -> Iterator[str]:
    flows, update = review.databases + review.other_methods, review.update
    if any(flow.open or flow.waiting for flow in flows) or (update and update.undecided):
        yield "The counts are provisional, since some records have no final decision."
    if review.retrieval is None:
        yield f"The review has one stage, {review.stages[0]}. The log shows no full-text stage."
    if update and update.rated_again:
        yield (
            "The previous studies are counted as they stand now, and "
            f"{counted(update.rated_again, 'earlier record')} had a rating or decision since."
        )


def _rows(review: Review, flows: Sequence[Flow], *, other: bool = False) -> list[Row]:
    rows = [_identified(flows[0], other=other)]
    for flow in flows:
        if flow is not flows[0]:
            rows[-1].sides.extend(box for box in _arrivals(flow) if box.count)
        rows += _decided(review, flow)
    return rows


def _sources(flow: Flow) -> list[Count]:
    named = [(f"from {name}", count) for name, count in by_source(flow.searches)]
    return _at_most_parts(named, "other source")


def _identified(flow: Flow, *, other: bool) -> Row:
    sources = _sources(flow) + _unless_zero(("entered directly", flow.direct))
    row = Row(Box("Records identified", flow.records + flow.direct, sources))
    duplicates = ("Duplicate records removed", flow.duplicates)
    if other:
        # The template has no such box in this arm, so it appears only when it is needed.
        row.sides.extend(Box(*count) for count in _unless_zero(duplicates))
    elif flow.searches:
        # The ledger removes only duplicates before screening. What a model rejects counts as
        # screened and excluded.
        rest = (
            "Records marked as ineligible by automation tools",
            "Records removed for other reasons",
        )
        parts = [duplicates, *((words, 0) for words in rest)]
        row.sides.append(Box("Records removed before screening", flow.duplicates, parts))
    return row


def _arrivals(flow: Flow) -> Iterator[Box]:
    yield Box(f"Not yet taken on to {flow.rubric}", flow.waiting)
    lost = f"Taken on earlier, but no longer included at {flow.follows}"
    yield Box(lost, flow.lost_approval, joins=True)
    yield Box(f"Entered {flow.rubric} directly", flow.direct, joins=True)
    yield Box(f"Records identified at {flow.rubric}", flow.records, _sources(flow), joins=True)
    yield Box("Duplicate records removed", flow.duplicates)


def _decided(review: Review, flow: Flow) -> Iterator[Row]:
    screenings = review.stages.index(review.retrieval) if review.retrieval else 1
    screens = flow.rubric in review.stages[:screenings]
    # Stages of one kind are told apart by their names.
    of_this_kind = screenings if screens else len(review.stages) - screenings
    at = f" at {flow.rubric}" * (of_this_kind > 1)
    not_retrieved, sides = Box("Reports not retrieved", flow.not_retrieved), []
    count = flow.items
    if flow.rubric == review.retrieval:
        yield Row(Box("Reports sought for retrieval", count), [not_retrieved])
        count -= not_retrieved.count
    elif not_retrieved.count:
        sides.append(not_retrieved)
    models = flow.excluded_by_models
    by_whom = [
        ("By automation tools alone", models),
        ("By people, or with people", flow.excluded - models),
    ]
    noun, reasons = (
        "Records" if screens else "Reports",
        _at_most_parts(reason_counts(flow), "other heading"),
    )
    sides.insert(0, Box(f"{noun} excluded", flow.excluded, reasons, by_whom if models else ()))
    if flow.open:
        sides.append(Box(f"{noun} still open", flow.open, open_counts(flow)))
    title = "Records screened" if screens else "Reports assessed for eligibility"
    yield Row(Box(title + at, count), sides)


def _unless_zero(count: Count) -> list[Count]:
    return [count] if count[1] else []


def _at_most_parts(parts: list[Count], noun: str) -> list[Count]:
    if len(parts) <= MOST_PARTS:
        return parts
    ranked = sorted(parts, key=lambda part: -part[1])
    kept, rest = ranked[: MOST_PARTS - 1], ranked[MOST_PARTS - 1 :]
    return [*kept, (counted(len(rest), noun), sum(count for _, count in rest))]
