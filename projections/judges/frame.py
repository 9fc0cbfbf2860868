"""The items that a figure is about, split by the judge's answer, with the people's labels."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

from verdict_ledger.domain.items.events import ItemRevised
from verdict_ledger.domain.items.evolving import as_it_was, still_counting_from
from verdict_ledger.domain.items.state import Item, Revision, stream_of
from verdict_ledger.domain.items.tags import Scope, has_tags, value_of
from verdict_ledger.domain.judges.events import Basis, Strata, Stratum
from verdict_ledger.domain.judges.since_checked import doubts
from verdict_ledger.domain.judges.verdicts import Answer, peoples_verdict, rated_at
from verdict_ledger.domain.record import Record
from verdict_ledger.domain.rounds.events import RoundOpened
from verdict_ledger.projections.cards.queries import count_items
from verdict_ledger.projections.engine.packing import (
    pack_names,
    pack_tags,
    unpack_names,
    unpack_tags,
    with_tags,
)
from verdict_ledger.projections.engine.store import Above, AnyOf, Below, Store, Where, pages
from verdict_ledger.projections.judges.subject import Subject
from verdict_ledger.projections.judges.table import JUDGED, JudgedRow, item_id_in, judged_row
from verdict_ledger.projections.withdrawals.table import WITHDRAWN, left_round

Load = Callable[[list[str]], Iterable[Item]]


class VerdictPair(NamedTuple):
    """The judge's answer on an item, and the people's verdict."""

    answer: Answer
    # The people's verdict, or None for an item that they were not given.
    people: str | None


@dataclass
class Frame:
    """The counts of a frame's items."""

    # The tag that `groups` is split by.
    group_by: str | None
    # How many items have each pair of verdicts, in all and by a tag's value.
    whole: Counter[VerdictPair] = field(default_factory=Counter)
    groups: dict[str | None, Counter[VerdictPair]] = field(
        default_factory=lambda: defaultdict(Counter)
    )
    basis: Basis = "convenience"
    # How many labelled items have each doubt about their label.
    doubts: Counter[str] = field(default_factory=Counter)
    # How many items count as failed because a verdict that people checked no longer stands.
    withdrawn: int = 0
    # How many of those have no text, and now have another verdict from the judge.
    changed: int = 0


class Beyond(NamedTuple):
    """The chosen items whose present revisions are not in the frame."""

    items: int
    # How many of those the version has given a verdict on, and how many it approved.
    rated: int = 0
    approved: int = 0


def strata_of(counts: Mapping[VerdictPair, int]) -> Strata:
    def stratum(answer: Answer) -> Stratum:
        by_people = {people: count for (given, people), count in counts.items() if given == answer}
        return Stratum(items=sum(by_people.values()), **{p: n for p, n in by_people.items() if p})

    return Strata(
        approved=stratum("approved"), rejected=stratum("rejected"), failed=stratum("failed")
    )


class Framer:
    """Finds and counts the items of a frame.

    The store counts most rows. Only the items that have changed since a round was drawn are loaded
    from the log, to see them as they were at the draw.
    """

    def __init__(
        self,
        store: Store,
        load: Load,
        subject: Subject,
        opened: Record[RoundOpened] | None,
        where: Scope,
    ) -> None:
        self._store, self._load, self.subject, self.where = store, load, subject, where
        self.opened = opened
        self.round: RoundOpened | None = opened.event if opened else None
        self._drawn_at = opened.position if opened else 0
        balance = self.round.balance if self.round else None
        self._is_balanced_on_subject = bool(balance and subject.was_drawn_on(balance))
        self.random = bool(
            self.round and self.round.random and (self._is_balanced_on_subject or not balance)
        )
        # The tags of the items that the question is about. A random round adds its own.
        self.scope = {**((self.round.where or {}) if self.round and self.random else {}), **where}
        self.withdrawn = left_round(store, self.round.round) if self.round else set()
        self._drawn_streams = (
            self._streams(self.round.items) - self.withdrawn if self.round else None
        )
        self._chosen: Where = {"rubric": subject.rubric, "tags": with_tags(where)}
        # Rows rebuilt from the log, for the items in the frame that have changed since the draw.
        self._changed_rows: list[JudgedRow] = []
        # Of those rows: the ones whose items have since been revised or have lost a chosen tag,
        # by the judge's answer, and how many have done both.
        self._not_current: Counter[Answer] = Counter()
        self._revised_and_retagged = 0
        # The packed verdicts that were counted for each answer, so that their items can be listed.
        self._packed: dict[Answer, set[str]] = defaultdict(set)
        if self.round and self.random:
            self._freeze_at_draw(self.round)

    def count(self, group_by: str | None = None) -> Frame:
        frame, columns = (
            Frame(group_by),
            ["verdicts", "people", "doubts", *["tags"] * bool(group_by)],
        )

        def add(
            count: int, packed: str, people: str | None, doubt: str | None, tags: str | None = None
        ) -> None:
            if answer := self.subject.answer(packed):
                self._packed[answer].add(packed)
                frame.whole[VerdictPair(answer, people)] += count
                frame.doubts.update(dict.fromkeys(unpack_names(people and doubt), count))
                frame.withdrawn += count * self.subject.withdrew(packed)
                if group_by:
                    group = value_of(unpack_tags(tags), group_by)
                    frame.groups[group][VerdictPair(answer, people)] += count

        tally = self._store.tally(JUDGED, columns, self._chosen)
        for (packed, people, *rest), count in tally.items():
            add(count, packed, None if self.round else people, *rest)
        for row in self._changed_rows:
            add(1, row.verdicts or "", None, None, row.tags)
        for row, people in self._labelled():
            add(-1, row.verdicts or "", None, None, row.tags)
            add(1, row.verdicts or "", people, row.doubts, row.tags)
        frame.changed = self._count_changed() if frame.withdrawn else 0
        unlabelled = any(
            n for (answer, people), n in frame.whole.items() if answer != "failed" and not people
        )
        frame.basis = "random" if self.random else "convenience" if unlabelled else "all"
        return frame

    def _count_changed(self) -> int:
        """Count the checked items with no text whose verdict changed. They may be new answers."""
        withdrawn = AnyOf([*filter(self.subject.withdrew, self._packed["failed"])])
        rows = self._store.tally(JUDGED, ("key",), {**self._chosen, "verdicts": withdrawn})
        revisions = (item.latest for item in self._load([key for (key,) in rows]))
        return sum(not r.content and self.subject.judge in r.raters for r in revisions)

    def beyond(self, strata: Strata) -> Beyond:
        """Count the chosen items outside the frame. `strata` has the frame's own counts."""
        chosen: Where = {"rubric": self.subject.rubric, "tags": with_tags(self.scope)}
        drawn, later = self.round if self.random else None, 0
        if drawn and drawn.named is not None:
            # A frame that was chosen by ids gains no items, but one chosen by status does.
            if drawn.status:
                since = {"status": drawn.status, "first_position": Above(self._drawn_at)}
                later = count_items(self._store, {**chosen, **since})
            chosen = {**chosen, "key": AnyOf(self._streams(drawn.named))}
        current = sum(stratum.items for stratum in strata.each) - self._not_current.total()
        items = count_items(self._store, chosen) + later + self._revised_and_retagged - current
        if not (items and drawn):
            return Beyond(items)
        answers_now: Counter[Answer | None] = Counter()
        for (packed,), count in self._store.tally(JUDGED, ("verdicts",), chosen).items():
            answers_now[self.subject.answer(packed)] += count
        approved = max(
            0, answers_now["approved"] - strata.approved.items + self._not_current["approved"]
        )
        rejected = max(
            0, answers_now["rejected"] - strata.rejected.items + self._not_current["rejected"]
        )
        return Beyond(items, approved + rejected, approved)

    def left_the_frame(self) -> int:
        """How many of the items that the round could have drawn have since been withdrawn."""
        if self.round is None:
            return 0
        named = self.round.named
        where: Where = {
            "rubric": self.subject.rubric,
            "key": None if named is None else AnyOf(self._streams(named)),
            "tags": with_tags(self.round.where),
            "first_position": Below(self._drawn_at),
            "left_at": Above(self._drawn_at),
        }
        return sum(self._store.tally(WITHDRAWN, ("rubric",), where).values())

    def revision_of(self, item: Item) -> Revision:
        """The revision that the figures are about."""
        # A withdrawal may have renumbered the revisions since the draw.
        then = still_counting_from(item, self._drawn_at) if self._is_balanced_on_subject else None
        return item.revisions[(then or self._before_revised(item)).latest.number - 1]

    def has_verdict_before(self, position: int) -> bool:
        """Whether the version gave any of the frame's verdicts before that position."""
        subject = self.subject
        for rows in chain([self._changed_rows], pages(self._store, JUDGED, self._chosen)):
            old = [
                r.key for r in rows if r.first_position < position and subject.answer(r.verdicts)
            ]
            for item in self._load(old):
                revision, name = (
                    self._with_counted_verdict(item).latest,
                    subject.trial or subject.judge,
                )
                at = rated_at(revision, name, subject.id, trial=bool(subject.trial))
                if at and at < position:
                    return True
        return False

    def streams(self, answer: Answer, people: str | None = None) -> list[str]:
        """The counted items with this answer by the judge, and this or any verdict by people."""
        if self.round:
            rows = (row for row, verdict in self._labelled() if people in (None, verdict))
            return sorted(row.key for row in rows if self.subject.answer(row.verdicts) == answer)
        where: Where = {
            **self._chosen,
            "verdicts": AnyOf(self._packed[answer]),
            "people": people or Above(""),
        }
        return sorted(key for (key,) in self._store.tally(JUDGED, ("key",), where))

    def items(self, answer: Answer, people: str) -> list[str]:
        return [item_id_in(stream) for stream in self.streams(answer, people)]

    def _labelled(self) -> Iterator[tuple[JudgedRow, str]]:
        """A round's items that are in the frame. One that is short of ratings is undecided."""
        if self.round is None or self._drawn_streams is None:
            return
        rows = self._store.select(JUDGED, {**self._chosen, "key": AnyOf(self._drawn_streams)})
        for row in [*rows, *(row for row in self._changed_rows if row.key in self._drawn_streams)]:
            yield row, row.people if row.people and row.votes >= self.round.ratings else "undecided"

    def _freeze_at_draw(self, drawn: RoundOpened) -> None:
        """Limit the frame to the revisions that existed when the sample was drawn."""
        existed: Where = {**self._chosen, "first_position": Below(self._drawn_at)}
        if drawn.named is not None:
            existed = {**existed, "key": AnyOf(self._streams(drawn.named))}
        fixed = (
            ["revised_at"]
            + ["tagged_at"] * bool(drawn.where)
            + ["judged_at"] * self._is_balanced_on_subject
        )
        changed: set[str] = set()
        for column in fixed:
            # A revised item is chosen by the tags that it had then, which its row does not hold.
            candidates = {**existed, "tags": None} if column == "revised_at" else existed
            since = self._store.tally(
                JUDGED, ("key",), {**candidates, column: Above(self._drawn_at)}
            )
            changed.update(key for (key,) in since)
        for item in self._load(sorted(changed)):
            if (row := self._row_in_frame(item, drawn)) and (
                answer := self.subject.answer(row.verdicts)
            ):
                self._changed_rows.append(row)
                revised, chosen = self._is_new(item, answer), has_tags(item.latest.tags, self.scope)
                self._not_current[answer] += revised or not chosen
                self._revised_and_retagged += revised and not chosen
        self._chosen = {
            **existed,
            "tags": with_tags(drawn.where, self.where),
            **dict.fromkeys(fixed, Below(self._drawn_at)),
        }

    def _row_in_frame(self, item: Item, drawn: RoundOpened) -> JudgedRow | None:
        """The row of the revision that is in the frame, if the item has one."""
        then, measured = still_counting_from(item, self._drawn_at), self._with_counted_verdict(item)
        if (
            self._is_balanced_on_subject
            and then is not item
            and then.latest.content != measured.latest.content
        ):
            # The revision that was drawn has been withdrawn.
            return None
        # New content often comes with new tags, which do not describe the revision in the frame.
        tags = (then if self._revised_at(item) else item).latest.tags
        if not (has_tags(then.latest.tags, drawn.where) and has_tags(tags, self.where)):
            return None
        if not (row := judged_row(measured)):
            return None
        people, votes = peoples_verdict(self.revision_of(item))
        doubted = pack_names(doubts(self._before_revised(item))) or None
        return row._replace(people=people, votes=votes, tags=pack_tags(tags), doubts=doubted)

    def _is_new(self, item: Item, answer: Answer) -> bool:
        """Whether an item has a new answer. With no text, a changed verdict is the only sign."""
        if item.latest.content is None and (row := judged_row(item)):
            return self.subject.answer(row.verdicts) != answer
        return bool(self._revised_at(item))

    def _revised_at(self, item: Item) -> int | None:
        """Where its content first changed after a random round was drawn."""
        revised = (r.position for r in item.records if type(r.event) is ItemRevised)
        return next((at for at in revised if at > self._drawn_at), None) if self.random else None

    def _before_revised(self, item: Item) -> Item:
        revised = self._revised_at(item)
        return still_counting_from(item, revised - 1) if revised else item

    def _with_counted_verdict(self, item: Item) -> Item:
        """The item as it was with the verdict that counts: in a balanced round, at the draw."""
        return (
            as_it_was(item, self._drawn_at)
            if self._is_balanced_on_subject
            else self._before_revised(item)
        )

    def _streams(self, items: Iterable[str]) -> set[str]:
        return {stream_of(self.subject.rubric, item) for item in items}
