"""Keeping two papers apart, undoing a merge, and splitting a record off a paper."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from verdict_ledger.domain.decision import Rule
from verdict_ledger.domain.errors import NotFound, Refused
from verdict_ledger.domain.items import events
from verdict_ledger.domain.items.decide import consequences
from verdict_ledger.domain.items.papers import paper_of
from verdict_ledger.domain.items.state import Item
from verdict_ledger.domain.items.versions import redecide
from verdict_ledger.domain.items.withdrawing import withdrawal
from verdict_ledger.domain.papers.events import (
    PaperJoined,
    PaperRestored,
    PaperSplit,
    PapersSeparated,
)
from verdict_ledger.domain.papers.ids import free_id, id_key, keys_of
from verdict_ledger.domain.papers.merging import MergeStep, copy_of
from verdict_ledger.domain.papers.stored import current_positions, records_of
from verdict_ledger.domain.record import Record
from verdict_ledger.domain.remedies import Job, Option, remedy
from verdict_ledger.domain.text import some_of

# A record of the log whose event is an `ItemFound`.
Found = Record[Any]


def keep_apart(
    one: Item, other: Item, reason: str, seen_by: list[str] | None = None
) -> Iterator[MergeStep]:
    for item, apart in ((one, other), (other, one)):
        number = item.latest.number
        yield (
            item,
            PapersSeparated(
                revision=number, other=apart.id, reason=reason, seen_by=seen_by or None
            ),
        )


def undo_merge(
    kept: Item, absorbed: Item, since: Sequence[Rule], reason: str
) -> Iterator[MergeStep]:
    """Undo a merge in one stage. What was recorded after it stays with the paper that was kept.

    `since` has a rule for each import that was withdrawn after the merge.
    """
    brought = _brought_by(kept, absorbed.id)
    seen_by = sorted(kept.latest.heard_from if kept.revisions else ())
    counting = {rating.position for rating in _counting_ratings(kept)}
    retracted = {
        record.event.rater
        for record in brought
        if isinstance(record.event, events.Rating) and record.position not in counting
    }
    if brought:
        yield from _take_out(kept, brought, absorbed.id, reason)
    yield absorbed, PaperRestored(revision=absorbed.withdrawals[-1].event.revision)
    for rule in since:
        yield from ((absorbed, event) for event in (rule(absorbed) if absorbed.revisions else ()))
    if not absorbed.revisions:
        return
    revision, why = absorbed.latest, f"It was retracted while this was merged with {kept.id}"
    for name in sorted(retracted & revision.raters.keys() & _retracted_after(kept, brought)):
        yield absorbed, events.RatingRetracted(revision=revision.number, rater=name, reason=why)
    # The paper missed any version of the rubric that was adopted while it was merged.
    version = kept.latest.rating_version if kept.revisions else len(absorbed.versions)
    if version > revision.rating_version and (moved := redecide(revision, version)):
        yield absorbed, moved
    yield from ((absorbed, event) for event in consequences(revision))
    if kept.revisions:
        yield from keep_apart(kept, absorbed, reason, seen_by)


def _counting_ratings(item: Item) -> Iterator[Record[Any]]:
    return (r for each in item.revisions for rater in each.raters.values() for r in rater.ratings)


def _retracted_after(item: Item, brought: list[Record[Any]]) -> set[str]:
    later = (r for r in item.history if brought and r.position > brought[-1].position)
    return {r.event.rater for r in later if type(r.event) is events.RatingRetracted}


def _brought_by(kept: Item, other: str) -> list[Record[Any]]:
    """The events that the merge with `other` copied here, and that still count."""
    joins = [r.position for r in _joins(kept) if r.event.other == other]
    positions = {record.position for record in kept.history}
    end = start = joins[-1] if joins else 0
    # A merge's events have consecutive positions, and a gap follows the last.
    while end in positions:
        end += 1
    return [record for record in kept.records if start <= record.position < end]


def _joins(item: Item) -> list[Record[PaperJoined]]:
    return [r for r in item.records if type(r.event) is PaperJoined and not r.carried_from]


def _take_out(
    item: Item, records: list[Record[Any]], other: str, reason: str
) -> Iterator[MergeStep]:
    positions = {record.position for record in records}
    if any(
        isinstance(r.event, events.Rating) and r.position not in positions for r in item.records
    ):
        # Other ratings rest on the text that came with these records, so the text stays.
        positions -= {r.position for r in records if type(r.event) is events.ItemSubmitted}
    is_all = all(record.position in positions for record in item.records)
    emptied = [revision.number for revision in item.revisions] if is_all else []
    taken = withdrawal(item, positions, reason, revisions=emptied)
    yield item, PaperSplit(**taken.__dict__, other=other)
    for revision in item.revisions:
        yield from ((item, event) for event in consequences(revision))


def merged_record(
    stages: Sequence[Item], number: int | None, file: str | None
) -> tuple[Item, Found]:
    """The merged record that a user means by its place and file, with the paper in its stage."""
    every = [
        (item, r) for item in stages for r in item.records if type(r.event) is events.ItemFound
    ]
    listed = current_positions(record for item in stages for record in records_of(item))
    every = [(item, record) for item, record in every if record.given_at in listed]
    every.sort(
        key=lambda pair: (bool(pair[1].carried_from), pair[1].event.restates or pair[1].position)
    )
    paper = stages[0].id
    if len(every) < 2:
        raise Refused(
            f"No record was merged into {paper!r}."
            + remedy("To say that it is not another paper, give that one's id too.")
        )
    meant = [
        pair
        for pair in every
        if number in (None, pair[1].event.record) and file in (None, pair[1].event.file)
    ]
    # If the paper has only two records, naming either one splits off the second.
    meant = every[1:] if meant and len(every) == 2 else [p for p in meant if p is not every[0]]
    if len(meant) == 1 and meant[0][1].event.mark:
        return meant[0]
    if files := [record.event.file for _, record in meant or every[1:] if not record.event.mark]:
        raise Refused(
            f"An earlier release merged a record of {files[0]} into {paper!r}, and did not keep "
            "it. Import that file again first. Nothing will count twice."
        )
    names = [f"record {r.event.record} of {r.event.file}" for _, r in every[1:]]
    which = remedy("Choose one with ", Option("record"), ", and if need be ", Option("file"), ".")
    raise (Refused if meant else NotFound)(f"Merged into {paper!r}: {some_of(names)}." + which)


def came_with(item: Item, record: Found) -> str | None:
    """The paper whose merge brought this record, if any. Splitting it off undoes that merge."""
    for join in _joins(item):
        brought = [
            r for r in _brought_by(item, join.event.other) if type(r.event) is events.ItemFound
        ]
        if any(each is record for each in brought):
            if len(brought) > 1:
                raise Refused(
                    f"That record came with the paper {join.event.other!r}."
                    + remedy(
                        "Undo that merge first, with ",
                        Job("duplicates separate", item.id, join.event.other),
                        ".",
                    )
                )
            return join.event.other
    return None


def id_for(record: Found, paper: Item, is_taken: Callable[[str], bool]) -> str:
    """The id for a record that is split off. It gets a suffix if the old paper has that id too."""
    assert record.event.ids and record.event.mark
    first_text = next(
        (r.event.content for r in paper.records if type(r.event) is events.ItemSubmitted), None
    )
    others = (
        r.event for r in paper.records if type(r.event) is events.ItemFound and r is not record
    )
    kept = keys_of([paper.id], paper_of(first_text))
    kept = kept.union(*(keys_of(event.ids or (), paper_of(event.content)) for event in others))
    return free_id(
        record.event.ids[0], record.event.mark, lambda n: id_key(n) in kept or is_taken(n)
    )


def split_off(
    item: Item, record: Found, new: Item, later: Sequence[Item], reason: str
) -> Iterator[MergeStep]:
    """Make a record into the paper `new`, with the votes that came inside the record.

    `later` has the old paper in its other stages.
    """
    content, version, before = record.event.content, len(item.versions), item.latest.content
    if content is None:
        raise Refused(f"That record gave {item.id!r} its text. Split the others off instead.")
    votes = [
        rating
        for rating in _counting_ratings(item)
        if rating.origin == record.origin and rating.import_id == record.import_id
    ]
    seen_by = sorted(item.latest.heard_from) if votes else None
    found = record.event.model_copy(
        update={"content": None, "ground": None, "rubric_version": version}
    )
    text = events.ItemSubmitted(revision=1, rubric_version=version, content=content)
    for each in (replace(record, event=found), replace(record, event=text), *votes):
        yield new, copy_of(each, 1)
    yield from ((new, event) for event in consequences(new.latest))
    yield from _take_out(item, [record, *votes], new.id, reason)
    yield from keep_apart(item, new, reason, seen_by)
    # A later stage has a copy of the text, so take this record's fields out of that too.
    after = item.latest.content
    for stage in later:
        if after and after != before == stage.latest.content:
            number, version = stage.place
            yield (
                stage,
                events.ItemSubmitted(revision=number, rubric_version=version, content=after),
            )
