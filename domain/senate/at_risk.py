"""Which decisions a case puts in doubt. The dossier lists them, and rulings act on them."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from verdict_ledger.domain.drift.alerts import Alert, series_of
from verdict_ledger.domain.drift.causes import is_from_start
from verdict_ledger.domain.drift.findings import subjects
from verdict_ledger.domain.drift.observations import carries_over
from verdict_ledger.domain.items.state import Rater, Revision
from verdict_ledger.domain.items.status import counting_raters, status_of
from verdict_ledger.domain.judges.verdicts import reliance_on
from verdict_ledger.domain.rubrics.state import AdoptedRubrics
from verdict_ledger.domain.senate.state import Case


@dataclass(frozen=True, slots=True)
class Stretch:
    """Some raters' work under one rubric, from a position in the log."""

    rubric: str
    people: frozenset[str]
    since: int
    # Whether that is where the series began, and not an onset.
    from_start: bool
    # The two who are compared, if the series is a pair's.
    pair: tuple[str, ...] = ()
    # False for a lapse, whose onset is one of the judge's own ratings.
    compared: bool = True
    # For a lapse: the judge's versions that are not in doubt.
    sound_versions: frozenset[str] = frozenset()

    def doubts(self, revision: Revision) -> list[Rater]:
        """The ratings that it puts in doubt, whether or not a decision rests on them."""
        if revision.scorer.rubric.name != self.rubric:
            return []
        theirs = [rater for rater in counting_raters(revision) if rater.name in self.people]
        if self.sound_versions:
            theirs = [
                r for r in theirs if reliance_on(revision, r).version not in self.sound_versions
            ]
        return [rater for rater in theirs if self._compared_at(revision, rater) >= self.since]

    def puts_at_risk(self, revision: Revision) -> bool:
        if revision.reconciliation or not self.doubts(revision):
            return False
        return status_of(revision) != "pending"

    def _compared_at(self, revision: Revision, rater: Rater) -> int:
        """An onset is the later rating of a comparison, so the earlier one is in doubt too."""
        if not self.compared:
            return rater.position
        present = (revision.raters.get(name) for name in self.pair or revision.heard_from)
        others = (r for r in present if r and r is not rater and (self.pair or r.kind == "human"))
        return max(rater.position, next(others, rater).position)


def raters_at_risk(doubted: Iterable[Stretch], revision: Revision) -> list[Rater]:
    """Those whose ratings put the revision's decision at risk. It is empty if none does."""
    at_risk = [stretch for stretch in doubted if stretch.puts_at_risk(revision)]
    return list(dict.fromkeys(rater for stretch in at_risk for rater in stretch.doubts(revision)))


def in_doubt(
    case: Case, alerts: Sequence[Alert], known: Sequence[Alert], adopted: AdoptedRubrics
) -> frozenset[Stretch]:
    """All that a case puts in doubt, given those of its `alerts` that a ruling is about."""
    lapses = [
        Stretch(
            lapse.rubric,
            frozenset([lapse.judge]),
            lapse.onset,
            from_start=False,
            compared=False,
            sound_versions=frozenset(lapse.sound_versions),
        )
        for lapse in case.lapses
    ]
    return frozenset([*stretches(alerts, known, adopted).values(), *lapses])


def stretches(
    alerts: Sequence[Alert], known: Sequence[Alert], adopted: AdoptedRubrics
) -> dict[str, Stretch]:
    """By alert, for those of one case. `known` is every alert of the ledger.

    A named rater pulls down the series of their partners and of the team. Those alerts put no more
    in doubt than the rater's own do.
    """
    own = {alert.id: _stretch(alert, known, adopted) for alert in alerts}
    subject, named, found = subjects(alerts), {alert.shifted_rater for alert in alerts}, {}
    for alert in alerts:
        (kind, name, _), source = subject[alert.id], own[alert.id]
        if kind == "rater" and name in named:
            if not _is_on(alert, name):
                theirs = [own[a.id] for a in alerts if _is_on(a, name) and a.rubric == alert.rubric]
                source = min(theirs, key=lambda stretch: stretch.since, default=source)
            source = replace(source, people=frozenset([name]))
        found[alert.id] = source
    return found


def earliest(doubted: Collection[Stretch]) -> dict[str, int]:
    """For each rubric, a position since which every item at risk has had an event."""
    rubrics = sorted({stretch.rubric for stretch in doubted})
    return {name: min(s.since for s in doubted if s.rubric == name) for name in rubrics}


def _is_on(alert: Alert, name: str) -> bool:
    return alert.series != "team" and name in alert.people


def _stretch(alert: Alert, known: Sequence[Alert], adopted: AdoptedRubrics) -> Stretch:
    from_start = is_from_start(alert)
    return Stretch(
        alert.rubric,
        frozenset(alert.people),
        _start_of_series(alert, known, adopted) if from_start else alert.onset_position,
        from_start,
        tuple(alert.raters) if alert.series == "pair" else (),
    )


def _start_of_series(alert: Alert, known: Sequence[Alert], adopted: AdoptedRubrics) -> int:
    """Just after the last closing or rubric version that restarted it."""
    series = alert.rubric, series_of(alert), alert.dimension
    restarts = [a.closed_at or 0 for a in known if (a.rubric, series_of(a), a.dimension) == series]
    versions = pairwise(adopted.rubrics[alert.rubric])
    restarts += [
        adoption.position
        for (old, new), adoption in zip(versions, adopted.adoptions[alert.rubric][1:], strict=True)
        if not carries_over(old, new, alert.dimension)
    ]
    return 1 + max((at for at in restarts if at < alert.onset_position), default=0)
