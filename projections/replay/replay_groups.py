"""What a candidate rubric does to one item, worked out by the rules that adoption applies.

Most items differ only in ways that those rules cannot see, such as their text. They are put into
groups, and only one item of each group is folded from its events. What the candidate does to that
item, it does to the whole group. `plain_items` says which items can be grouped.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from verdict_ledger.domain.exact import mean
from verdict_ledger.domain.items.events import FlagRaised
from verdict_ledger.domain.items.evolving import evolve, move
from verdict_ledger.domain.items.flags import review_flags
from verdict_ledger.domain.items.state import Item, Revision
from verdict_ledger.domain.items.status import (
    composite_of,
    counting_raters,
    reconciled_scores,
    status_of,
)
from verdict_ledger.domain.items.versions import fits, saw_other_wording
from verdict_ledger.domain.judges.events import TrialOpened
from verdict_ledger.domain.judges.trials import rating_from_trial
from verdict_ledger.domain.rubrics.codes import any_gap
from verdict_ledger.domain.rubrics.model import Status, Verdict
from verdict_ledger.domain.rubrics.scoring import Assessment, Scorer
from verdict_ledger.projections.agreement.table import Pattern, verdict_pattern
from verdict_ledger.projections.cards.table import CardRow
from verdict_ledger.projections.engine.packing import unpack_names, unpack_rating
from verdict_ledger.projections.replay.plain_items import as_representative
from verdict_ledger.projections.reports.conclusions import conclusion
from verdict_ledger.projections.reports.why import Clause, clause_of

_MOST_GROUPS_CACHED = 20_000


@dataclass(slots=True)
class Rescored:
    """Scores that the status rests on, as the version in force and the candidate see them."""

    name: str
    before: Assessment | None
    after: Assessment
    changed: bool
    # Its part of the group's key: the rater, the dimensions scored, and the two verdicts.
    group_key: str = ""


@dataclass(slots=True, eq=False)
class ItemEffect:
    """What a candidate rubric does to one item, or to each item of a group."""

    # Each pair is before and after.
    statuses: tuple[Status, Status]
    verdicts: tuple[list[Pattern], list[Pattern]]
    # Whether the item keeps its version until it is re-rated.
    held: bool
    legacy: bool
    counts: Counter[str]
    overruled: tuple[Verdict, str] | None
    # The reason for a flip that no clause explains.
    fallback_reason: str | None
    # None if this effect is shared by a group, whose items have different composites.
    own_composites: tuple[Fraction | None, Fraction | None] | None

    def composites(self, ratings: Sequence[Rescored]) -> tuple[Fraction | None, Fraction | None]:
        if self.own_composites:
            return self.own_composites
        before = mean(
            [v.before.composite for v in ratings if v.before and v.before.composite is not None]
        )
        after = [v.after.composite for v in ratings if v.after.composite is not None]
        return before, before if self.held else mean(after)


class TrialStandIn(NamedTuple):
    """A trial whose ratings take the place of a judge's."""

    trial: TrialOpened
    judge: str


def _apply_trial_rating(item: Item, stand_in: TrialStandIn, counts: Counter[str]) -> None:
    """Give the item the trial's rating, as if `judge --stale` got that answer after adoption."""
    revision, last = item.latest, item.records[-1]
    if event := rating_from_trial(stand_in.judge, revision, stand_in.trial, len(item.versions)):
        evolve(item, replace(last, event=event, position=last.position + 1, erased=False))
        counts["covered"] = 1
    elif stand_in.judge in revision.raters:
        counts["uncovered"] = 1


def effect_on(
    item: Item, stand_in: TrialStandIn | None = None
) -> tuple[ItemEffect, list[Rescored]]:
    """What the candidate does to an item. This moves the item, in memory, to the candidate."""
    revision, counts = item.latest, Counter[str]()
    status, composite, verdicts = status_of(revision), composite_of(revision), _verdicts(item)
    was, version, overruled = _deciding_scores(revision), len(item.versions), None
    if stand_in:
        _apply_trial_rating(item, stand_in, counts)
    held = not fits(revision, version)
    counts["reworded"] = sum(
        saw_other_wording(revision, r, version) for r in revision.raters.values()
    )
    if not held:
        move(revision, version)
        counts.update(
            "raised" if isinstance(e, FlagRaised) else "closed" for e in review_flags(revision)
        )
        counts["unchanged"] = status_of(revision) == status
        if revision.reconciliation and (stated := revision.reconciliation.event.verdict):
            counts["reconciliations"], overruled = 1, _overruled(revision, stated)
    ratings = [
        _rescored(name, was.get(name), now) for name, now in _deciding_scores(revision).items()
    ]
    statuses = status, status_of(revision)
    explained = statuses[0] == statuses[1] or (
        statuses[1] not in ("pending", "scored")
        and any(
            reasons_for(revision.scorer, v.name, v.before, v.after)[1] for v in ratings if v.changed
        )
    )
    return ItemEffect(
        statuses,
        (verdicts, _verdicts(item)),
        held,
        any(rater.legacy for rater in revision.raters.values()),
        counts,
        overruled,
        None if explained else conclusion(revision),
        (composite, composite_of(revision)),
    ), ratings


def _rescored(name: str, before: Assessment | None, after: Assessment) -> Rescored:
    return Rescored(name, before, after, before is None or before.verdict != after.verdict)


def _verdicts(item: Item) -> list[Pattern]:
    return [verdict_pattern(revision) for revision in item.revisions]


def _deciding_scores(revision: Revision) -> dict[str, Assessment]:
    """The scores that the status rests on, by the name of their rater or reconciler."""
    if revision.reconciliation:
        final = reconciled_scores(revision)
        return {revision.reconciliation.by: final} if final else {}
    return {rater.name: rater.current for rater in counting_raters(revision) if not rater.legacy}


def _overruled(revision: Revision, stated: Verdict) -> tuple[Verdict, str] | None:
    """The stated verdict and the one that the scores give, if they differ."""
    final = reconciled_scores(revision)
    scores = [final] if final and final.verdict else [r.current for r in revision.raters.values()]
    verdicts = {each.verdict for each in scores if each.verdict}
    return (stated, verdicts.pop()) if verdicts and stated not in verdicts else None


def reasons_for(
    scorer: Scorer, name: str, before: Assessment | None, now: Assessment
) -> tuple[list[Clause], str]:
    """The clauses that changed one rater's verdict, and the same in words."""
    failed = {check.clause for check in before.checks if not check.holds} if before else set()
    clauses = [
        clause_of(name, check, scorer)
        for check in now.checks
        if not check.holds or (now.verdict == "approved" and check.clause in failed)
    ]
    reasons = [c.text + ("" if c.margin is None else f" (margin {c.margin:+.3g})") for c in clauses]
    reasons += [
        f"the clause on {c} is dropped" for c in sorted(failed - scorer.rubric.approve.keys())
    ]
    return clauses, "; ".join(f"{name}: {reason}" for reason in reasons)


class ReplayGroups:
    """Gives each item's effect, folding the events of only one item from each group."""

    def __init__(
        self,
        versions: Sequence[Scorer],
        load: Callable[[list[str]], Iterable[Item]],
        stand_in: TrialStandIn | None = None,
    ) -> None:
        self.versions, self.load, self._stand_in = versions, load, stand_in
        self._effects: dict[Hashable, ItemEffect] = {}
        self._rescored = lru_cache(maxsize=100_000)(self._rescore)

    def effects(self, rows: list[CardRow]) -> Iterator[tuple[CardRow, ItemEffect, list[Rescored]]]:
        if len(self._effects) > _MOST_GROUPS_CACHED:
            self._effects.clear()
        # Rows hold no trial's ratings, so with a trial every item is folded from its events.
        plain = [] if self._stand_in else [row for row in rows if row.plain_ratings is not None]
        grouped = {row.key: self._group(row) for row in plain}
        representatives = {
            key: stream for stream, (key, _) in grouped.items() if key not in self._effects
        }
        for item in self.load(list(representatives.values())):
            effect, _ = effect_on(as_representative(item))
            # The reason for such a rejection lists the clauses that failed, which differ within a
            # group. So those items are replayed one by one.
            if not (effect.fallback_reason and effect.statuses[1] == "rejected"):
                self._effects[grouped[item.stream][0]] = replace(effect, own_composites=None)
        grouped = {stream: found for stream, found in grouped.items() if found[0] in self._effects}
        singles = self.load([row.key for row in rows if row.key not in grouped])
        single_effects = {item.stream: effect_on(item, self._stand_in) for item in singles}
        for row in rows:
            if row.key in single_effects:
                yield row, *single_effects[row.key]
            else:
                key, ratings = grouped[row.key]
                yield row, self._effects[key], ratings

    def _group(self, row: CardRow) -> tuple[Hashable, list[Rescored]]:
        ratings = [self._rescored(one, row.version) for one in unpack_names(row.plain_ratings)]
        gap = any_gap([rating.after.footprint for rating in ratings])
        key = row.version, row.open_flags, gap, *[rating.group_key for rating in ratings]
        return key, ratings

    def _rescore(self, packed: str, version: int) -> Rescored:
        old, new = self.versions[version - 1], self.versions[-1]
        kind, code, name = unpack_rating(packed, len(old.series))
        before = old.assess(scores := old.scores_of(code))
        after = new.assess(new.carried_over(scores, old))
        rescored = _rescored(name, before, after)
        # Consensus and conditions turn on the labels themselves.
        by_label = any(scorer.policy.consensus or scorer.conditions for scorer in (old, new))
        labels = code if by_label else sorted(scores)
        rescored.group_key = repr((name, kind, before.verdict, after.verdict, labels))
        return rescored
