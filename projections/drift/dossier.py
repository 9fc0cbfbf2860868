"""The evidence on an alert, put so that a voter needs no statistics to weigh it."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, TypeVar

from verdict_ledger.domain.agreement.alerts import Alert, explain_cause
from verdict_ledger.domain.agreement.coefficients import Coefficient, cohen
from verdict_ledger.domain.agreement.distances import quadratic, unequal
from verdict_ledger.domain.agreement.observations import pairs_completed
from verdict_ledger.domain.items.events import JudgeRuled, Rating
from verdict_ledger.domain.items.state import Item, Revision, evolve
from verdict_ledger.domain.items.status import counting_raters, status_of
from verdict_ledger.domain.rubrics.codes import category_in
from verdict_ledger.domain.text import listed
from verdict_ledger.projections.reports.senate import CaseView

# How many observations before the onset count as near it.
NEAR = 100
EXAMPLES = 10
LISTED = 100


@dataclass(frozen=True, slots=True)
class Period:
    observations: int
    percent: float
    kappa: Coefficient
    # The first rater's labels are the rows.
    table: list[list[int]]


@dataclass(frozen=True, slots=True)
class JudgeChange:
    rater: str
    # `model` or `prompt`.
    what: str
    before: str | None
    after: str | None
    # The first observation with the change, less the onset: negative if it came first.
    from_onset: int
    position: int


@dataclass(frozen=True, slots=True)
class Disagreement:
    item: str
    labels: list[str]
    text: str | None
    position: int


@dataclass(frozen=True, slots=True)
class Exposure:
    """Decided, unreconciled items that these raters have rated since the onset."""

    statuses: dict[str, int]
    # How many have no other rater, by the one or two names that they rest on.
    resting_on: dict[str, int]
    # The first hundred, those with no other rater first.
    items: list[str]


@dataclass(frozen=True, slots=True)
class Evidence:
    alert: Alert
    summary: str
    before: Period
    # From the onset to the alert, and from the onset to now or to the case's close.
    since: Period
    to_date: Period | None
    judge_changes: list[JudgeChange]
    disagreements: list[Disagreement]
    exposure: Exposure


@dataclass(frozen=True, slots=True)
class Dossier(CaseView):
    evidence: list[Evidence]


@dataclass(frozen=True, slots=True)
class _Observation:
    position: int
    item: str
    text: str | None
    cell: tuple[int, int]
    # Each rater's model and prompt.
    setups: list[dict[str, str | None]]


class Inquiry:
    """Retraces an alert's series through the items that were rated around and since its onset."""

    def __init__(self, alert: Alert, items: Iterable[Item], after: int) -> None:
        self.alert = alert
        self.observations: list[_Observation] = []
        self._decisions: list[tuple[str, str, str | None]] = []
        for item in items:
            self.observations += [o for o in self._retrace(item) if o.position > after]
            self._note_decision(item)
        self.observations.sort(key=lambda observation: observation.position)
        self.lead_in = sum(o.position < alert.onset_position for o in self.observations)

    def evidence(self) -> Evidence:
        alert, run = self.alert, self.observations[self.lead_in :]
        before, since = (
            self._period({(i, j): n for i, j, n in t}) for t in (alert.before, alert.since)
        )
        later = len(run) > since.observations
        changes = self._changes()
        distance = quadratic if alert.ordered else unequal
        worst = sorted(run, key=lambda o: -distance(*o.cell))[:EXAMPLES]
        return Evidence(
            alert=alert,
            summary=_summary(alert, before, since, changes),
            before=before,
            since=since,
            to_date=self._period(Counter(o.cell for o in run)) if later else None,
            judge_changes=changes,
            disagreements=[
                Disagreement(o.item, [alert.labels[i] for i in o.cell], o.text, o.position)
                for o in worst
                if distance(*o.cell)
            ],
            exposure=Exposure(
                dict(sorted(Counter(status for _, status, _ in self._decisions).items())),
                dict(sorted(Counter(names for _, _, names in self._decisions if names).items())),
                [item for item, _, _ in sorted(self._decisions, key=lambda d: not d[2])[:LISTED]],
            ),
        )

    def _retrace(self, item: Item) -> Iterator[_Observation]:
        alert, scorer = self.alert, item.versions[self.alert.rubric_version - 1]
        index = scorer.series.index(alert.dimension)
        again = Item(item.stream, {item.rubric: item.versions})
        for record in item.records:
            revision = evolve(again, record)
            if not isinstance(record.event, Rating):
                continue
            for names, codes in pairs_completed(revision, record.event, scorer):
                x, y = (category_in(codes, at) for at in (index, index + len(scorer.series)))
                if list(names) == alert.raters and x is not None and y is not None:
                    content = item.revisions[revision.number - 1].content
                    setups = [_setup(revision, name) for name in names]
                    text = content.query or content.text if content else None
                    yield _Observation(record.position, item.id, text, (x, y), setups)

    def _note_decision(self, item: Item) -> None:
        revision, concerned = item.latest, self.alert.raters
        raters, status = counting_raters(revision), status_of(revision)
        recent = any(
            r.name in concerned and r.position >= self.alert.onset_position for r in raters
        )
        if recent and not revision.reconciliation and status != "pending":
            names = sorted(rater.name for rater in raters)
            alone = " and ".join(names) if set(names) <= set(concerned) else None
            self._decisions.append((item.id, status, alone))

    def _period(self, cells: dict[tuple[int, int], int]) -> Period:
        size, total = len(self.alert.labels), sum(cells.values())
        return Period(
            total,
            sum(count for (i, j), count in cells.items() if i == j) / total,
            cohen(cells, size, quadratic if self.alert.ordered else unequal),
            [[cells.get((i, j), 0) for j in range(size)] for i in range(size)],
        )

    def _changes(self) -> list[JudgeChange]:
        start = max(0, self.lead_in - NEAR)
        near = [o for o in self.observations[start:] if o.position <= self.alert.position]
        changes: dict[tuple[str, str, str | None], JudgeChange] = {}
        for offset, (last, this) in enumerate(pairwise(near), start + 1 - self.lead_in):
            for rater, old, new in zip(self.alert.raters, last.setups, this.setups, strict=True):
                for what in [what for what in new if old.get(what, new[what]) != new[what]]:
                    change = JudgeChange(rater, what, old[what], new[what], offset, this.position)
                    # Two models that take turns would otherwise fill the page.
                    changes.setdefault((rater, what, new[what]), change)
        return list(changes.values())[:EXAMPLES]


def _setup(revision: Revision, name: str) -> dict[str, str | None]:
    ratings = revision.raters[name].ratings
    if not ratings or not isinstance(event := ratings[-1].event, JudgeRuled):
        return {}
    return {
        "model": event.model,
        "prompt": event.provenance.prompt_id if event.provenance else None,
    }


def describe_change(change: JudgeChange) -> str:
    distance = abs(change.from_onset)
    side = "after" if change.from_onset > 0 else "before"
    when = (
        f"{distance} comparison{'s' * (distance > 1)} {side} the onset"
        if distance
        else "at the onset"
    )
    return (
        f"{change.rater} changed {change.what} from {change.before or 'an unnamed one'} "
        f"to {change.after or 'an unnamed one'}, {when}"
    )


def describe_exposure(exposure: Exposure) -> str:
    if not exposure.statuses:
        return "No unreconciled decision since the onset rests on these raters."
    statuses = listed([f"{count:,} {status}" for status, count in exposure.statuses.items()])
    return f"Decisions since the onset that rest on these raters: {statuses}." + "".join(
        f" On {names} alone: {count:,}." for names, count in exposure.resting_on.items()
    )


def _summary(alert: Alert, before: Period, since: Period, changes: list[JudgeChange]) -> str:
    first, second = alert.raters
    finding = (
        "That fall is more than luck would explain."
        if alert.monitor == "drift"
        else "Allowing for chance, that is less agreement than the rubric's policy asks for."
    )
    return (
        f"On {alert.dimension}, {first} and {second} agreed on {before.percent:.0%} of "
        f"{before.observations:,} comparisons, and then on {since.percent:.0%} of the next "
        f"{since.observations:,}. {finding} Most likely, {explain_cause(alert)}."
    ) + "".join(f" Note that {describe_change(change)}." for change in changes)


AnyCase = TypeVar("AnyCase", bound=CaseView)


def without_totals(case: AnyCase, can_see: Callable[[str, str], bool]) -> AnyCase:
    """A case with no word on items that its reader has yet to rate."""
    # Even a replay's totals can tell how one item stands.
    motions = [
        replace(m, replay=m.replay and {"changes": m.replay["changes"]}) for m in case.motions
    ]
    changes: dict[str, Any] = {"motions": motions}
    if isinstance(case, Dossier):
        changes["evidence"] = [
            replace(
                e,
                disagreements=[d for d in e.disagreements if can_see(d.item, e.alert.rubric)],
                exposure=Exposure({}, {}, []),
                to_date=None,
            )
            for e in case.evidence
        ]
    return replace(case, **changes)
