"""`Ledger`'s methods that say whether a judge can be trusted."""

from verdict_ledger.core.as_of import AsOf
from verdict_ledger.core.service import Service
from verdict_ledger.core.view import LedgerView
from verdict_ledger.domain.errors import NotFound, bad_option
from verdict_ledger.domain.handles import spelling_among
from verdict_ledger.domain.items.tags import Wanted
from verdict_ledger.domain.judges.gates import check_judged, check_minimum
from verdict_ledger.domain.judges.trials import trial_named
from verdict_ledger.domain.releases.outputs import output_of
from verdict_ledger.domain.remedies import Option
from verdict_ledger.domain.text import check_reason, clean_handle
from verdict_ledger.projections.cards.table import CARDS
from verdict_ledger.projections.engine.packing import with_tags
from verdict_ledger.projections.engine.store import Where
from verdict_ledger.projections.judges.standing import Certificate, Judges, Revocation, read_judges
from verdict_ledger.projections.judges.trials import Trial, TrialComparison, compare, trial_fields
from verdict_ledger.projections.judges.validation import Estimate, Validation, estimate, validate
from verdict_ledger.projections.releases.opinion import lack_of_cover, with_opinion
from verdict_ledger.projections.rounds.table import rounds_of
from verdict_ledger.services.validation.certifying import (
    Certifiable,
    certify,
    foresee,
    revoke,
    with_doubts,
)
from verdict_ledger.services.validation.evidence import gather


class Validating(Service):
    def validate(
        self,
        rubric: str,
        *,
        judge: str | None = None,
        trial: str | None = None,
        round: str | None = None,
        where: Wanted | None = None,
        min_sensitivity: float | None = None,
        min_specificity: float | None = None,
        as_of: AsOf = None,
    ) -> Validation:
        """How often a judge's latest version, or a trial, is wrong by the people's verdicts."""
        minimums = _minimums(min_sensitivity, min_specificity)
        with self._session.reading(as_of) as now:
            return validate(gather(now, rubric, judge, trial, round, where), minimums)

    def certifiable(
        self,
        rubric: str,
        *,
        judge: str | None = None,
        trial: str | None = None,
        round: str | None = None,
        where: Wanted | None = None,
        min_sensitivity: float | None = None,
        min_specificity: float | None = None,
    ) -> Certifiable:
        """What `validate` gives, and whether `certify` would record it. It records nothing."""
        minimums = _minimums(min_sensitivity, min_specificity)
        with self._session.reading() as now:
            return foresee(now, gather(now, rubric, judge, trial, round, where), minimums)

    def certify(
        self,
        rubric: str,
        *,
        reason: str,
        judge: str | None = None,
        trial: str | None = None,
        round: str | None = None,
        where: Wanted | None = None,
        min_sensitivity: float | None = None,
        min_specificity: float | None = None,
        seen: str | None = None,
    ) -> Certificate:
        """Record that a version passed its gates, once, or raise `NotCertified`.

        `seen` is from `certifiable`. If the evidence has changed since, it raises `Conflict`.
        """
        minimums, reason = _minimums(min_sensitivity, min_specificity), check_reason(reason)
        with self._session.governing() as work:
            evidence = gather(work.view, rubric, judge, trial, round, where)
            return certify(work, evidence, minimums, reason, seen)

    def revoke_certificate(
        self, rubric: str, *, reason: str, judge: str | None = None
    ) -> Revocation:
        """End all of a judge's certificates, so that they cover none of its ratings."""
        reason = check_reason(reason)
        with self._session.governing() as work:
            return revoke(work, rubric, judge, reason)

    def estimate(
        self,
        rubric: str,
        *,
        judge: str | None = None,
        round: str | None = None,
        where: Wanted | None = None,
        group_by: str | None = None,
        against: str | None = None,
        min: float | None = None,
        judged: bool = False,
        as_of: AsOf = None,
    ) -> Estimate:
        """The share that people would approve: the judge's own, corrected for its errors.

        `min` sets a gate on that or, with `judged`, on the share that a certified judge approved.
        """
        check_minimum("min", min)
        check_judged(judged, "min", min)
        if against is not None and group_by is None:
            raise bad_option("against", "needs ", Option("group_by", "TAG"), ".", field="group_by")
        with self._session.reading(as_of) as now:
            found = estimate(gather(now, rubric, judge, None, round, where, group_by), against, min)
            return _on_its_opinion(now, found, min) if judged and min is not None else found

    def judges(
        self,
        *,
        rubric: str | None = None,
        judge: str | None = None,
        at_risk: bool = False,
        as_of: AsOf = None,
    ) -> Judges:
        """Each judge's certificate. With `at_risk`, the decisions at risk are listed too."""
        with self._session.reading(as_of) as now:
            now.check_rubric(rubric)
            found = read_judges(
                now.store, now.certificates, now.governance, rubric, listing=at_risk
            )
            if judge is not None:
                found = [one for one in found if spelling_among(clean_handle(judge), [one.judge])]
                if not found:
                    under = f" under rubric {rubric}" if rubric else ""
                    raise NotFound(f"There is no judge {judge!r}{under}.")
            return Judges([with_doubts(now, one) for one in found], now.position)

    def trials(self, *, rubric: str | None = None, as_of: AsOf = None) -> list[Trial]:
        with self._session.reading(as_of) as now:
            now.check_rubric(rubric)
            return [
                Trial(**trial_fields(now.store, opened, now.versions(own)[-1].rubric))
                for opened in now.trials.values()
                if rubric in (None, own := opened.event.definition.name)
            ]

    def trial(self, name: str, *, as_of: AsOf = None) -> TrialComparison:
        """A trial beside the judge in force."""
        with self._session.reading(as_of) as now:
            opened = trial_named(now.trials, name)
            rubric = now.versions(opened.event.definition.name)[-1].rubric
            rounds = [
                now.round(r.key)[0].event for r in rounds_of(now.store, rubric.name) if r.random
            ]
            return compare(now.store, opened, rubric, rounds)


def _on_its_opinion(now: LedgerView, found: Estimate, least: float) -> Estimate:
    chosen: Where = {"rubric": found.rubric, "tags": with_tags(found.where)}
    streams = sorted(key for (key,) in now.store.tally(CARDS, ("key",), chosen))
    outputs = [output_of(item, found.judge, {}) for item in now.items(streams)]
    own = [s for s in now.certificates if s.is_for(found.rubric, found.judge)]
    return with_opinion(found, outputs, least, lack_of_cover(outputs, own, now.governance))


def _minimums(sensitivity: float | None, specificity: float | None) -> dict[str, float | None]:
    check_minimum("min_sensitivity", sensitivity)
    check_minimum("min_specificity", specificity)
    return {"sensitivity": sensitivity, "specificity": specificity}
