"""Merging or separating two papers, in each stage of their review."""

from dataclasses import dataclass
from typing import Literal

from verdict_ledger.core.unit_of_work import UnitOfWork
from verdict_ledger.domain.errors import Conflict, Refused
from verdict_ledger.domain.items.papers import paper_of
from verdict_ledger.domain.items.state import Item, stream_of
from verdict_ledger.domain.papers import separating
from verdict_ledger.domain.papers.stored import doubts_of
from verdict_ledger.domain.remedies import Job, remedy
from verdict_ledger.domain.rubrics.stages import in_order
from verdict_ledger.domain.text import clean_id
from verdict_ledger.projections.papers.duplicates import SuspectedPairs
from verdict_ledger.projections.papers.table import PAPERS, read_names
from verdict_ledger.services.imports.withdrawing import withdrawals_since
from verdict_ledger.services.stages import at_its_last_stage

PairOutcome = Literal["merged", "kept_apart", "merge_undone", "withdrawn", "split_off"]


@dataclass(frozen=True, slots=True)
class Settled:
    """What came of merging or separating two papers. It shows nothing of their ratings.

    - `outcome` is `merged`, `kept_apart`, `merge_undone` or `split_off`. It is `withdrawn` if a
      merge was undone, but the import that brought the second paper has been withdrawn.
    - `items` are the two ids. After a merge, the first is the paper that was kept. After a split,
      the second is the new paper.
    - `rubric` is the first stage of their review.
    - `recorded` is false if the same had been done already, so that nothing was recorded.
    """

    outcome: PairOutcome
    items: list[str]
    rubric: str
    recorded: bool


class PaperPair:
    """The two papers that a person names, in each stage of their review."""

    def __init__(
        self, work: UnitOfWork, one: str, other: str, rubric: str | None, seen: int | None
    ) -> None:
        self._work, now = work, work.view
        self._named = [clean_id(one, "item"), clean_id(other, "other")]
        found = [at_its_last_stage(now, name, rubric, any_stage=True) for name in self._named]
        for item in found:
            if not item.revisions:
                raise item.not_found()
        self.ids = [item.id for item in found]
        self._stages = in_order(now.governance, found[0].rubric)
        if found[1].rubric not in self._stages:
            raise Refused(
                f"{self.ids[0]!r} is under rubric {found[0].rubric}, and {self.ids[1]!r} under "
                f"{found[1].rubric}. Only papers of one review can be duplicates."
            )
        streams = [stream_of(stage, name) for stage in self._stages for name in self.ids]
        rows = now.store.get(PAPERS, streams).values()
        if not rows and not any(paper_of(item.latest.content) for item in found):
            raise Refused(f"{self.ids[0]!r} is no paper, so it has no duplicates.")
        self._is_stale = seen is not None and (self.ids != self._named or self._was_separated(seen))

    def _was_separated(self, since: int) -> bool:
        records = (r for item in self._live(self.ids[0]) for r in item.latest.found or ())
        return any(
            r.position > since and getattr(r.event, "other", "") == self.ids[1] for r in records
        )

    def check_as_seen(self) -> None:
        if self._is_stale:
            raise Conflict("Someone has merged or separated these since you looked. Look again.")

    def in_stages(self, name: str) -> list[Item]:
        return self._work.items([stream_of(stage, name) for stage in self._stages])

    def _live(self, name: str) -> list[Item]:
        return [item for item in self.in_stages(name) if item.revisions]

    def absorbed_id(self) -> str | None:
        """If the two ids now mean one paper, the one that a person merged into the other."""
        merged = {name for item in self._live(self.ids[0]) for name in doubts_of(item).merged}
        named = [name for name in self._named if name in merged]
        return named[-1] if named and self._named[0] != self._named[1] else None

    def settled(self, outcome: PairOutcome, *items: str, recorded: bool = True) -> Settled:
        # A claim's source may now name a paper with other documents.
        self._work.check_quotations()
        return Settled(outcome, [*items], self._stages[0], recorded)

    def keep_apart(self, reason: str) -> Settled:
        is_new = not SuspectedPairs(self._work.view.store, self._stages).are_apart(*self.ids)
        if is_new:
            self.check_as_seen()
            one, other = (self._live(name)[0] for name in self.ids)
            self._work.take(separating.keep_apart(one, other, reason))
        return self.settled("kept_apart", *self.ids, recorded=is_new)

    def undo_merge(self, other: str, reason: str) -> Settled:
        self.check_as_seen()
        paper, work = self.ids[0], self._work
        pairs = zip(self.in_stages(paper), self.in_stages(other), strict=True)
        stages = [(kept, absorbed) for kept, absorbed in pairs if absorbed.merged_into]
        if (into := stages[0][1].merged_into if stages else None) != paper:
            raise Refused(
                f"{other!r} was merged into {into!r}, and came into {paper!r} with that."
                + remedy(
                    "Undo that first, with ", Job("duplicates separate", paper, into or ""), "."
                )
            )
        since = withdrawals_since(work.view, stages[0][1].changed_at)
        for kept, absorbed in stages:
            work.take(separating.undo_merge(kept, absorbed, since, reason))
        return self.settled("merge_undone" if self._live(other) else "withdrawn", paper, other)

    def split_off(self, number: int | None, file: str | None, reason: str) -> Settled:
        stages = self._live(self.ids[0])
        item, record = separating.merged_record(stages, number, file)
        if other := separating.came_with(item, record):
            return self.undo_merge(other, reason)

        def is_taken(name: str) -> bool:
            others = read_names(self._work.view.store, self._stages, [name]).called(name)
            return any(each.history for each in self.in_stages(name)) or bool({*others} - {item.id})

        [new] = self._work.items(
            [stream_of(item.rubric, separating.id_for(record, item, is_taken))]
        )
        later = [stage for stage in stages if stage is not item]
        self._work.take(separating.split_off(item, record, new, later, reason))
        return self.settled("split_off", item.id, new.id)
