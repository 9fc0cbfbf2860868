"""What raters say of each aspect of a plan."""

from collections.abc import Iterable

from verdict_ledger.domain.erasure.blanks import ERASED
from verdict_ledger.domain.errors import InvalidInput, Refused
from verdict_ledger.domain.items.commands import Rate
from verdict_ledger.domain.items.content import Content
from verdict_ledger.domain.items.events import Rating
from verdict_ledger.domain.record import Record
from verdict_ledger.domain.research.aspects import Aspects, Statuses, entries_in, status_in
from verdict_ledger.domain.research.coverage import AspectStatus
from verdict_ledger.domain.rubrics.scoring import Scorer

# The key is the aspect's place in the plan, from 0.
StatusByPlace = dict[int, AspectStatus]


def has_aspects(scorer: Scorer, content: Content | None) -> bool:
    return bool(scorer.rules.grades_answers and content and content.plan and content.has_text)


def statuses_of(command: Rate, scorer: Scorer, content: Content | None) -> Statuses | None:
    """The aspects' statuses that a command gives, in `aspects` or in its details."""
    if not (content and has_aspects(scorer, content)):
        if not command.aspects:
            return None
        if not scorer.rules.grades_answers:
            raise Refused(
                f"Aspects are rated for answers, and {command.item!r} is under {command.rubric}."
            )
        lacking = "answer yet" if content and content.plan else "plan"
        raise Refused(f"{command.item!r} has no {lacking}, so there are no aspects to rate.")
    plan, entries = Aspects(content.plan), entries_in(command.details)
    named = plan.statuses_in(entries)
    if not command.aspects:
        return named if entries else None
    given = plan.read(command.aspects)
    for number, (from_aspects, from_details) in enumerate(zip(given, named, strict=True), 1):
        if from_aspects and from_details and from_aspects != from_details:
            raise InvalidInput(
                f"Aspect {number} is {from_aspects}, but {from_details} in the details.", "aspects"
            )
    merged = [
        from_aspects or from_details
        for from_aspects, from_details in zip(given, named, strict=True)
    ]
    return merged if entries or any(merged) else None


def rated_aspects(event: Rating, scorer: Scorer, content: Content | None) -> StatusByPlace:
    """The aspects' statuses that a stored rating gives."""
    statuses = event.aspects
    if statuses is None and content and has_aspects(scorer, content):
        # The first release stored statuses only in the details. If the ledger called the judge,
        # they are in the plan's order, which still identifies them after an erasure.
        plan, entries = Aspects(content.plan), entries_in(event.details)
        called = getattr(event, "provenance", None) and len(entries) == len(plan.names)
        in_order = called and all(
            ERASED in (name, entry.get("aspect")) or name == entry.get("aspect")
            for name, entry in zip(plan.names, entries, strict=True)
        )
        statuses = list(map(status_in, entries)) if in_order else plan.statuses_in(entries)
    return {place: status for place, status in enumerate(statuses or ()) if status}


def first_statuses_in(
    ratings: Iterable[Record[Rating]], scorer: Scorer, content: Content | None
) -> StatusByPlace:
    """The first status that these ratings give to each aspect."""
    firsts: StatusByPlace = {}
    for record in ratings:
        firsts = rated_aspects(record.event, scorer, content) | firsts
    return firsts


def differing(raters: Iterable[Iterable[tuple[int, AspectStatus]]]) -> list[int]:
    """The places of the aspects to which raters gave more than one status."""
    given: dict[int, set[AspectStatus]] = {}
    for of_rater in raters:
        for place, status in of_rater:
            given.setdefault(place, set()).add(status)
    return sorted(place for place, statuses in given.items() if len(statuses) > 1)
