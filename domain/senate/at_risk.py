"""Which decisions a case puts in doubt. The dossier lists them, and rulings act on them."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from verdict_ledger.domain.drift.alerts import Alert, series_of
from verdict_ledger.domain.drift.causes import is_from_start
from verdict_ledger.domain.drift.findings import subjects
from verdict_ledger.domain.drift.observations import carries_over, partner_of
from verdict_ledger.domain.items.state import Rater, Revision
from verdict_ledger.domain.items.status import counting_raters, status_of
from verdict_ledger.domain.judges.verdicts import reliance_on
from verdict_ledger.domain.rubrics.state import AdoptedRubrics
from verdict_ledger.domain.senate.state import Case


@dataclass(frozen=True, slots=True)
class DoubtedWork:
    """The work that an alert or lapse puts in doubt: some raters' ratings since a position."""

    rubric: str
    people: frozenset[str]
    since: int
    # Whether `since` is where the series began, and not an onset.
    from_start: bool
    # The two who are compared, if the series is a pair's.
    pair: tuple[str, ...] = ()
    # Whether the onset is that of a comparison. For a lapse it is one of the judge's own ratings.
    compared: bool = True
    # For a lapse: the judge's versions that are not in doubt.
    sound_versions: frozenset[str] = frozenset()

    def doubts(self, revision: Revision) -> list[Rater]:
        """The raters of a revision who are in doubt, whether or not it is decided."""
        if revision.scorer.rubric.name != self.rubric:
            return []
        raters = [rater for rater in counting_raters(revision) if rater.name in self.people]
        if self.sound_versions:
            raters = [
                r for r in raters if reliance_on(revision, r).version not in self.sound_versions
            ]
        return [rater for rater in raters if self._compared_at(revision, rater) >= self.since]

    def puts_at_risk(self, revision: Revision) -> bool:
        if revision.reconciliation or not self.doubts(revision):
            return False
        return status_of(revision) != "pending"

    def _compared_at(self, revision: Revision, rater: Rater) -> int:
        """The position at which a rating was compared with its partner's.

        An onset is the later rating of a comparison, so the earlier one is in doubt too.
        """
        if not self.compared:
            return rater.position
        partner = partner_of(revision, rater, self.pair) or rater
        return max(rater.position, partner.position)


def raters_at_risk(doubted: Iterable[DoubtedWork], revision: Revision) -> list[Rater]:
    """The raters whose ratings put the revision's decision at risk, if any do."""
    at_risk = [work for work in doubted if work.puts_at_risk(revision)]
    return list(dict.fromkeys(rater for work in at_risk for rater in work.doubts(revision)))


def in_doubt(
    case: Case, alerts: Sequence[Alert], known: Sequence[Alert], adopted: AdoptedRubrics
) -> frozenset[DoubtedWork]:
    """All the work that a case puts in doubt. `alerts` are those that its ruling is about."""
    lapses = [
        DoubtedWork(
            lapse.rubric,
            frozenset([lapse.judge]),
            lapse.onset,
            from_start=False,
            compared=False,
            sound_versions=frozenset(lapse.sound_versions),
        )
        for lapse in case.lapses
    ]
    return frozenset([*doubted_by_alert(alerts, known, adopted).values(), *lapses])


def doubted_by_alert(
    alerts: Sequence[Alert], known: Sequence[Alert], adopted: AdoptedRubrics
) -> dict[str, DoubtedWork]:
    """The work that each alert of a case puts in doubt. `known` is every alert of the ledger.

    A named rater pulls down the series of their partners and of the team. Those alerts put no more
    in doubt than the rater's own do.
    """
    alone = {alert.id: _doubted_by(alert, known, adopted) for alert in alerts}
    subject, named, by_alert = subjects(alerts), {alert.shifted_rater for alert in alerts}, {}
    for alert in alerts:
        (kind, name, _), source = subject[alert.id], alone[alert.id]
        if kind == "rater" and name in named:
            if not alert.is_about(name):
                of_rater = [
                    alone[a.id] for a in alerts if a.is_about(name) and a.rubric == alert.rubric
                ]
                source = min(of_rater, key=lambda work: work.since, default=source)
            source = replace(source, people=frozenset([name]))
        by_alert[alert.id] = source
    return by_alert


def earliest(doubted: Collection[DoubtedWork]) -> dict[str, int]:
    """For each rubric, the earliest onset. Every item at risk has had an event since then."""
    rubrics = sorted({work.rubric for work in doubted})
    return {name: min(s.since for s in doubted if s.rubric == name) for name in rubrics}


def _doubted_by(alert: Alert, known: Sequence[Alert], adopted: AdoptedRubrics) -> DoubtedWork:
    from_start = is_from_start(alert)
    return DoubtedWork(
        alert.rubric,
        frozenset(alert.people),
        _start_of_series(alert, known, adopted) if from_start else alert.onset_position,
        from_start,
        tuple(alert.raters) if alert.series == "pair" else (),
    )


def _start_of_series(alert: Alert, known: Sequence[Alert], adopted: AdoptedRubrics) -> int:
    """The position just after the closing or rubric version that last restarted a series."""
    series = alert.rubric, series_of(alert), alert.dimension
    restarts = [a.closed_at or 0 for a in known if (a.rubric, series_of(a), a.dimension) == series]
    versions = pairwise(adopted.rubrics[alert.rubric])
    restarts += [
        adoption.position
        for (old, new), adoption in zip(versions, adopted.adoptions[alert.rubric][1:], strict=True)
        if not carries_over(old, new, alert.dimension)
    ]
    return 1 + max((at for at in restarts if at < alert.onset_position), default=0)
