"""What a candidate rubric does to one item, worked out by the rules that adoption applies.

Most items differ only in ways that those rules cannot see. So one of each kind is folded from its
events, and its effect stands for the rest.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache

from verdict_ledger.domain.exact import mean
from verdict_ledger.domain.items.events import FlagRaised
from verdict_ledger.domain.items.flags import review_flags
from verdict_ledger.domain.items.state import Item, Revision, move
from verdict_ledger.domain.items.status import (
    composite_of,
    counting_raters,
    reconciled_scores,
    status_of,
)
from verdict_ledger.domain.items.versions import fits
from verdict_ledger.domain.rubrics.model import Status, Verdict
from verdict_ledger.domain.rubrics.scoring import Assessment, Scorer
from verdict_ledger.projections.agreement.report import panel_of
from verdict_ledger.projections.cards.table import CardRow
from verdict_ledger.projections.reports.why import Clause, clause_of, conclusion

KINDS_KEPT = 20_000


@dataclass(slots=True)
class Voice:
    """Scores that the status rests on, as the version in force and the candidate see them."""

    name: str
    before: Assessment | None
    after: Assessment
    changed: bool
    # All that the rules ask of these scores, apart from gaps.
    kind: str = ""


@dataclass(slots=True, eq=False)
class Effect:
    # Each pair is before and after.
    statuses: tuple[Status, Status]
    verdicts: tuple[list[tuple[str, str]], list[tuple[str, str]]]
    held: bool
    legacy: bool
    counts: Counter[str]
    overruled: tuple[Verdict, str] | None
    # The reason for a flip that no clause explains.
    conclusion: str | None
    # None where it stands for several items.
    own_composites: tuple[Fraction | None, Fraction | None] | None

    def composites(self, voices: Sequence[Voice]) -> tuple[Fraction | None, Fraction | None]:
        if self.own_composites:
            return self.own_composites
        before = mean(
            [v.before.composite for v in voices if v.before and v.before.composite is not None]
        )
        after = [v.after.composite for v in voices if v.after.composite is not None]
        return before, before if self.held else mean(after)


def effect_on(item: Item) -> tuple[Effect, list[Voice]]:
    """It moves the item, in memory, to the last of its versions."""
    revision, counts = item.latest, Counter[str]()
    status, composite, verdicts = status_of(revision), composite_of(revision), _verdicts(item)
    was, held, overruled = _deciding(revision), not fits(revision, len(item.versions)), None
    if not held:
        move(revision, len(item.versions))
        counts.update(
            "raised" if isinstance(e, FlagRaised) else "closed" for e in review_flags(revision)
        )
        counts["unchanged"] = status_of(revision) == status
        if revision.reconciliation and (stated := revision.reconciliation.event.verdict):
            counts["reconciliations"], overruled = 1, _overruled(revision, stated)
    voices = [_voice(name, was.get(name), now) for name, now in _deciding(revision).items()]
    statuses = status, status_of(revision)
    explained = statuses[0] == statuses[1] or (
        statuses[1] not in ("pending", "scored")
        and any(
            reasons_for(revision.scorer, v.name, v.before, v.after)[1] for v in voices if v.changed
        )
    )
    return Effect(
        statuses,
        (verdicts, _verdicts(item)),
        held,
        any(rater.legacy for rater in revision.raters.values()),
        counts,
        overruled,
        None if explained else conclusion(revision),
        (composite, composite_of(revision)),
    ), voices


def _voice(name: str, before: Assessment | None, after: Assessment) -> Voice:
    return Voice(name, before, after, before is None or before.verdict != after.verdict)


def _verdicts(item: Item) -> list[tuple[str, str]]:
    panels = map(panel_of, item.revisions)
    return [(panel, "".join([r.independent.code[0] for r in raters])) for panel, raters in panels]


def _deciding(revision: Revision) -> dict[str, Assessment]:
    if revision.reconciliation:
        final = reconciled_scores(revision)
        return {revision.reconciliation.by: final} if final else {}
    return {rater.name: rater.current for rater in counting_raters(revision) if not rater.legacy}


def _overruled(revision: Revision, stated: Verdict) -> tuple[Verdict, str] | None:
    final = reconciled_scores(revision)
    scores = [final] if final and final.verdict else [r.current for r in revision.raters.values()]
    verdicts = {each.verdict for each in scores if each.verdict}
    return (stated, verdicts.pop()) if verdicts and stated not in verdicts else None


def reasons_for(
    scorer: Scorer, name: str, before: Assessment | None, now: Assessment
) -> tuple[list[Clause], str]:
    """The clauses that changed one rater's verdict, and those in words."""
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


class Effects:
    def __init__(
        self, versions: Sequence[Scorer], load: Callable[[list[str]], Iterable[Item]]
    ) -> None:
        self.versions, self.load = versions, load
        self._known: dict[Hashable, Effect] = {}
        self._voice = lru_cache(maxsize=100_000)(self._read_voice)

    def of(self, rows: list[CardRow]) -> Iterator[tuple[CardRow, Effect, list[Voice]]]:
        if len(self._known) > KINDS_KEPT:
            self._known.clear()
        known, kinds = self._known, [self._kind(row) for row in rows]
        unknown = {
            kind: row.key for row, (kind, _) in zip(rows, kinds, strict=True) if kind not in known
        }
        own = {item.stream: effect_on(item) for item in self.load(list(unknown.values()))}
        alone = set()
        for kind, stream in unknown.items():
            # A rejection's conclusion lists the very clauses that failed.
            if (
                kind != stream
                and (effect := own[stream][0]).conclusion
                and effect.statuses[1] == "rejected"
            ):
                alone.add(kind)
            elif kind != stream:
                known[kind] = replace(own[stream][0], own_composites=None)
        rest = (
            [row.key for row, (kind, _) in zip(rows, kinds, strict=True) if kind in alone]
            if alone
            else []
        )
        own |= {item.stream: effect_on(item) for item in self.load(rest)}
        for row, (kind, voices) in zip(rows, kinds, strict=True):
            yield (row, *own[row.key]) if row.key in own else (row, known[kind], voices)

    def _kind(self, row: CardRow) -> tuple[Hashable, list[Voice]]:
        if row.basis is None:
            return row.key, []
        voices, kinds, given, clashes = [], [], 0, 0
        for line in row.basis.split("\n") if row.basis else ():
            voices.append(voice := self._voice(line, row.version))
            kinds.append(voice.kind)
            given |= voice.after.given
            clashes |= voice.after.clashes
        return (row.version, row.open_flags, not given & clashes, *kinds), voices

    def _read_voice(self, line: str, version: int) -> Voice:
        old, new = self.versions[version - 1], self.versions[-1]
        code, name = line[1 : len(old.series) + 1], line[len(old.series) + 1 :]
        before = old.assess(scores := old.scores_of(code))
        after = new.assess(new.carried_over(scores, old))
        voice = _voice(name, before, after)
        voice.kind = f"{line[0]}{code[0]}{after.code[0]}{sorted(scores)}{name}"
        return voice
