"""`Ledger`'s methods that say whether a judge can be trusted."""

from verdict_ledger.core.as_of import AsOf
from verdict_ledger.core.progress import Progress
from verdict_ledger.core.service import Service
from verdict_ledger.core.view import LedgerView
from verdict_ledger.domain.errors import NotFound, bad_option
from verdict_ledger.domain.handles import spelling_among
from verdict_ledger.domain.items.tags import Wanted
from verdict_ledger.domain.judges.certificates import certificates_for
from verdict_ledger.domain.judges.gates import check_judged, check_minimum
from verdict_ledger.domain.judges.trials import trial_named
from verdict_ledger.domain.remedies import Option
from verdict_ledger.domain.text import check_reason, clean_handle
from verdict_ledger.projections.cards.table import CARDS
from verdict_ledger.projections.engine.packing import with_tags
from verdict_ledger.projections.engine.store import Where
from verdict_ledger.projections.judges.standing import Certificate, Judges, Revocation, read_judges
from verdict_ledger.projections.judges.trials import Trial, TrialComparison, compare, trial_fields
from verdict_ledger.projections.judges.validation import Estimate, Validation, estimate, validate
from verdict_ledger.projections.releases.opinion import uncertified_caution, with_opinion
from verdict_ledger.projections.rounds.table import rounds_of
from verdict_ledger.services.releases import read_outputs
from verdict_ledger.services.validation.certifying import (
    Certifiable,
    certify,
    preview_certify,
    revoke,
    with_cautions,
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
        """Measure how often a judge's latest version, or a trial, disagrees with people.

        A gate that does not pass raises nothing, so read `gates` in the result.

        Args:
            rubric: The rubric's name.
            judge: The judge's handle. Needed only if the rubric has several judges.
            trial: A trial to measure, in place of a judge.
            round: The round to take people's labels from. The default is all of their labels.
            where: Only items with these tags, such as `{"topic": "sleep"}`.
            min_sensitivity: A gate: the least sensitivity that passes, from 0 to 1.
            min_specificity: A gate: the least specificity that passes, from 0 to 1.
            as_of: A position, time or date to answer as of. The default is now.
        """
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
        """Say whether `certify` would be refused, and give the figures. This records nothing.

        Args:
            rubric: The rubric's name.
            judge: The judge's handle. Needed only if the rubric has several judges.
            trial: A trial to measure, in place of a judge.
            round: The round to take people's labels from. The default is all of their labels.
            where: Only items with these tags, such as `{"topic": "sleep"}`.
            min_sensitivity: A gate: the least sensitivity that passes, from 0 to 1.
            min_specificity: A gate: the least specificity that passes, from 0 to 1.
        """
        minimums = _minimums(min_sensitivity, min_specificity)
        with self._session.reading() as now:
            return preview_certify(now, gather(now, rubric, judge, trial, round, where), minimums)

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
        """Record that the judge's latest version, or a trial, passed its gates.

        It raises `NotCertified` if a gate does not pass or the evidence is too weak, and `Refused`
        if the judge's history or the choice of items rules a certificate out. If the same
        certificate is already valid, it returns that one and records nothing.

        Args:
            rubric: The rubric's name.
            reason: Why, for whoever audits this later.
            judge: The judge's handle. Needed only if the rubric has several judges.
            trial: A trial to certify, in place of a judge. The certificate becomes valid when the
                judge first rates with the trial's version.
            round: The round to take people's labels from. The default is all of their labels.
            where: Only items with these tags, such as `{"topic": "sleep"}`. The certificate then
                covers no others.
            min_sensitivity: A gate: the least sensitivity that passes, from 0 to 1.
            min_specificity: A gate: the least specificity that passes, from 0 to 1.
            seen: The `seen` that `certifiable` gave. If the judge's version or the counts have
                changed since then, `Conflict` is raised.
        """
        minimums, reason = _minimums(min_sensitivity, min_specificity), check_reason(reason)
        with self._session.governing() as work:
            evidence = gather(work.view, rubric, judge, trial, round, where)
            return certify(work, evidence, minimums, reason, seen)

    def revoke_certificate(
        self, rubric: str, *, reason: str, judge: str | None = None
    ) -> Revocation:
        """End all of a judge's certificates under a rubric, so that they cover no rating.

        A second call records nothing. To undo it, certify the judge again.

        Args:
            rubric: The rubric's name.
            reason: Why, for whoever audits this later.
            judge: The judge's handle. Needed only if the rubric has several certified judges.
        """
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
        progress: Progress | None = None,
    ) -> Estimate:
        """Estimate the share of items that people would approve.

        This is the judge's share of approvals, corrected for the errors that people found.

        Args:
            rubric: The rubric's name.
            judge: The judge's handle. Needed only if the rubric has several judges.
            round: The round to take people's labels from. The default is all of their labels.
            where: Only items with these tags, such as `{"topic": "sleep"}`.
            group_by: A tag's name. Each of its values also gets an estimate.
            against: One value of that tag. Every other group gets its difference from this one.
            min: A gate: the least rate that passes, from 0 to 1. It is on the whole rate, so use
                `where` to gate one group.
            judged: Put the gate on the judge's own share of approvals. That needs `min`, and passes
                only with a valid certificate.
            as_of: A position, time or date to answer as of. The default is now.
            progress: Called with how much is done and the total, as the work goes on.
        """
        check_minimum("min", min)
        check_judged(judged, "min", min)
        if against is not None and group_by is None:
            raise bad_option("against", "needs ", Option("group_by", "TAG"), ".", field="group_by")
        with self._session.reading(as_of) as now:
            result = estimate(
                gather(now, rubric, judge, None, round, where, group_by), against, min
            )
            if judged and min is not None:
                return _gate_on_judged_rate(now, result, min, progress)
            return result

    def judges(
        self,
        *,
        rubric: str | None = None,
        judge: str | None = None,
        at_risk: bool = False,
        as_of: AsOf = None,
    ) -> Judges:
        """Say whether each judge's certificate is valid, and count its decisions at risk.

        A decision is at risk if it rests only on ratings that no certificate covers.

        Args:
            rubric: Only this rubric. The default is every rubric.
            judge: Only the judge with this handle.
            at_risk: Also list the ids of the decisions at risk, in `at_risk_items`.
            as_of: A position, time or date to answer as of. The default is now.
        """
        with self._session.reading(as_of) as now:
            now.check_rubric(rubric)
            standings = read_judges(
                now.store, now.certificates, now.governance, rubric, listing=at_risk
            )
            if judge is not None:
                standings = [
                    standing
                    for standing in standings
                    if spelling_among(clean_handle(judge), [standing.judge])
                ]
                if not standings:
                    under = f" under rubric {rubric}" if rubric else ""
                    raise NotFound(f"There is no judge {judge!r}{under}.")
            return Judges([with_cautions(now, standing) for standing in standings], now.position)

    def trials(self, *, rubric: str | None = None, as_of: AsOf = None) -> list[Trial]:
        """List the trials, which are runs of a judge that decide nothing.

        Args:
            rubric: Only this rubric. The default is every rubric.
            as_of: A position, time or date to answer as of. The default is now.
        """
        with self._session.reading(as_of) as now:
            now.check_rubric(rubric)
            return [
                Trial(**trial_fields(now.store, opened, now.versions(its_rubric)[-1].rubric))
                for opened in now.trials.values()
                if rubric in (None, its_rubric := opened.event.definition.name)
            ]

    def trial(self, name: str, *, as_of: AsOf = None) -> TrialComparison:
        """Compare a trial with the judge in force, on the items that both rated.

        Args:
            name: The trial's name.
            as_of: A position, time or date to answer as of. The default is now.
        """
        with self._session.reading(as_of) as now:
            opened = trial_named(now.trials, name)
            rubric = now.versions(opened.event.definition.name)[-1].rubric
            rounds = [
                now.round(r.key)[0].event for r in rounds_of(now.store, rubric.name) if r.random
            ]
            return compare(now.store, opened, rubric, rounds)


def _gate_on_judged_rate(
    now: LedgerView, result: Estimate, minimum: float, progress: Progress | None
) -> Estimate:
    chosen: Where = {"rubric": result.rubric, "tags": with_tags(result.where)}
    streams = sorted(key for (key,) in now.store.tally(CARDS, ("key",), chosen))
    [outputs] = read_outputs(now, [streams], result.judge, {}, progress)
    certificates = certificates_for(now.certificates, result.rubric, result.judge)
    return with_opinion(
        result, outputs, minimum, uncertified_caution(outputs, certificates, now.governance)
    )


def _minimums(sensitivity: float | None, specificity: float | None) -> dict[str, float | None]:
    check_minimum("min_sensitivity", sensitivity)
    check_minimum("min_specificity", specificity)
    return {"sensitivity": sensitivity, "specificity": specificity}
