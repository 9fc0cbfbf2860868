"""The items that a figure is about, split by the judge's answer, with the people's labels."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from verdict_ledger.domain.items.state import Item, stream_of
from verdict_ledger.domain.items.tags import has_tags
from verdict_ledger.domain.judges.events import Basis, Strata, Stratum
from verdict_ledger.domain.judges.verdicts import Answer, peoples_verdict
from verdict_ledger.domain.judges.versions import id_of
from verdict_ledger.domain.record import Record
from verdict_ledger.domain.rounds.events import RoundOpened
from verdict_ledger.projections.engine.packing import unpack_names, unpack_tags, with_tags
from verdict_ledger.projections.engine.store import Above, AnyOf, Below, Store, Where
from verdict_ledger.projections.judges.subject import Subject
from verdict_ledger.projections.judges.table import JUDGED, JudgedRow, id_in, judged_row

Load = Callable[[list[str]], Iterable[Item]]


class Label(NamedTuple):
    answer: Answer
    # The people's verdict, or None for an item that they were not given.
    people: str | None


@dataclass
class Frame:
    # How many items have each label, in all and by a tag's value.
    whole: Counter[Label] = field(default_factory=Counter)
    groups: dict[str | None, Counter[Label]] = field(default_factory=lambda: defaultdict(Counter))
    basis: Basis = "convenience"
    # How many labelled items have each doubt about their label.
    doubts: Counter[str] = field(default_factory=Counter)
    # Those of the failed whose checked verdict no longer stands.
    withdrawn: int = 0


def strata_of(counts: Mapping[Label, int]) -> Strata:
    def stratum(answer: Answer) -> Stratum:
        own = {people: count for (said, people), count in counts.items() if said == answer}
        return Stratum(items=sum(own.values()), **{p: n for p, n in own.items() if p})

    return Strata(
        approved=stratum("approved"), rejected=stratum("rejected"), failed=stratum("failed")
    )


class Framer:
    """Rows are counted by the store. Only those that have changed since a draw are folded."""

    def __init__(
        self,
        store: Store,
        load: Load,
        subject: Subject,
        opened: Record[RoundOpened] | None,
        where: Mapping[str, str],
    ) -> None:
        self._store, self._load, self.subject, self.where = store, load, subject, where
        self.round: RoundOpened | None = opened.event if opened else None
        self._drawn_at = opened.position if opened else 0
        balance = self.round.balance if self.round else None
        on_this = balance and (balance.judge, balance.version) == (
            subject.judge,
            id_of(subject.version),
        )
        self._as_drawn = bool(on_this and not subject.trial)
        self.random = bool(self.round and self.round.random and (self._as_drawn or not balance))
        self._given = self._streams(self.round.items) if self.round else None
        self._chosen: Where = {"rubric": subject.rubric, "tags": with_tags(where)}
        self._changed: list[JudgedRow] = []
        # Each kind of row that was counted, so that the items behind a label can be listed.
        self._said: dict[Answer, set[str]] = defaultdict(set)
        if self.round and self.random:
            self._fix_frame(self.round)

    def count(self, group_by: str | None = None) -> Frame:
        frame, columns = Frame(), ["said", "people", "doubts", *["tags"] * bool(group_by)]

        def add(
            count: int, said: str, people: str | None, doubts: str | None, tags: str | None = None
        ) -> None:
            if answer := self.subject.answer(said):
                self._said[answer].add(said)
                frame.whole[Label(answer, people)] += count
                frame.doubts.update(dict.fromkeys(unpack_names(people and doubts), count))
                frame.withdrawn += count * self.subject.withdrew(said)
                if group_by:
                    frame.groups[unpack_tags(tags).get(group_by)][Label(answer, people)] += count

        for (said, people, *rest), count in self._store.tally(
            JUDGED, columns, self._chosen
        ).items():
            add(count, said, None if self.round else people, *rest)
        for row in self._changed:
            add(1, row.said or "", None, None, row.tags)
        for row, people in self._labelled():
            add(-1, row.said or "", None, None, row.tags)
            add(1, row.said or "", people, row.doubts, row.tags)
        unlabelled = any(
            n for (answer, people), n in frame.whole.items() if answer != "failed" and not people
        )
        frame.basis = "random" if self.random else "convenience" if unlabelled else "all"
        return frame

    def streams(self, answer: Answer, people: str | None = None) -> list[str]:
        """Of the counted items with that answer and that verdict of the people, or with any."""
        if self.round:
            rows = (row for row, own in self._labelled() if people in (None, own))
            return sorted(row.key for row in rows if self.subject.answer(row.said) == answer)
        where: Where = {
            **self._chosen,
            "said": AnyOf(self._said[answer]),
            "people": people or Above(""),
        }
        return sorted(key for (key,) in self._store.tally(JUDGED, ("key",), where))

    def items(self, answer: Answer, people: str) -> list[str]:
        return [id_in(stream) for stream in self.streams(answer, people)]

    def _labelled(self) -> Iterator[tuple[JudgedRow, str]]:
        """A round's items that are in the frame. One that is short of ratings is undecided."""
        if self.round is None or self._given is None:
            return
        rows = self._store.select(JUDGED, {**self._chosen, "key": AnyOf(self._given)})
        for row in [*rows, *(row for row in self._changed if row.key in self._given)]:
            yield row, row.people if row.people and row.votes >= self.round.ratings else "undecided"

    def _fix_frame(self, drawn: RoundOpened) -> None:
        """Keep to the items that the sample could have had."""
        existed: Where = {**self._chosen, "first_position": Below(self._drawn_at)}
        if drawn.named is not None:
            existed = {**existed, "key": AnyOf(self._streams(drawn.named))}
        fixed = ["tagged_at"] * bool(drawn.where) + ["judged_at"] * self._as_drawn
        changed = {
            key
            for column in fixed
            for (key,) in self._store.tally(
                JUDGED, ("key",), {**existed, column: Above(self._drawn_at)}
            )
        }
        self._changed = [
            row for item in self._load(sorted(changed)) if (row := self._then(item, drawn))
        ]
        self._chosen = {
            **existed,
            "tags": with_tags(drawn.where, self.where),
            **dict.fromkeys(fixed, Below(self._drawn_at)),
        }

    def _then(self, item: Item, drawn: RoundOpened) -> JudgedRow | None:
        then, row = item.until(self._drawn_at), judged_row(item)
        if not row or not has_tags(then.latest.tags, drawn.where):
            return None
        if not self._as_drawn:
            return row
        people, votes = peoples_verdict(item.revisions[then.latest.number - 1])
        before = judged_row(then)
        return row._replace(said=before.said if before else None, people=people, votes=votes)

    def _streams(self, items: Iterable[str]) -> set[str]:
        return {stream_of(self.subject.rubric, item) for item in items}
