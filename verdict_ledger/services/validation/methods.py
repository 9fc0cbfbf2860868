"""`Ledger`'s methods that say whether a judge can be trusted."""

from collections.abc import Mapping

from verdict_ledger.core.as_of import AsOf
from verdict_ledger.core.service import Service
from verdict_ledger.domain.errors import InvalidInput, NotFound
from verdict_ledger.domain.handles import handle_key
from verdict_ledger.domain.judges.gates import check_minimum
from verdict_ledger.domain.judges.trials import trial_named
from verdict_ledger.domain.remedies import Message, Option
from verdict_ledger.domain.text import check_reason, clean_handle
from verdict_ledger.projections.cards.tags import checked_name, known_tags
from verdict_ledger.projections.judges.standing import Certificate, Judges, read_judges
from verdict_ledger.projections.judges.trials import Trial, TrialComparison, compare, trial_fields
from verdict_ledger.projections.judges.validation import Estimate, Validation, estimate
from verdict_ledger.projections.rounds.table import rounds_of
from verdict_ledger.services.validation.certifying import (
    Certifiable,
    certify,
    foresee,
    with_refutations,
)
from verdict_ledger.services.validation.evidence import gather, subject_of


class Validating(Service):
    def validate(
        self,
        rubric: str,
        *,
        judge: str | None = None,
        trial: str | None = None,
        round: str | None = None,
        where: Mapping[str, str] | None = None,
        min_sensitivity: float | None = None,
        min_specificity: float | None = None,
        as_of: AsOf = None,
    ) -> Validation:
        """How often a judge's latest version, or a trial, is wrong by the people's verdicts."""
        minimums = _minimums(min_sensitivity, min_specificity)
        with self._session.reading(as_of) as now:
            subject = subject_of(now, rubric, judge, trial)
            return gather(now, subject, round, where).validation(minimums)

    def certifiable(
        self,
        rubric: str,
        *,
        judge: str | None = None,
        trial: str | None = None,
        round: str | None = None,
        where: Mapping[str, str] | None = None,
        min_sensitivity: float | None = None,
        min_specificity: float | None = None,
    ) -> Certifiable:
        """What `validate` gives, and whether `certify` would record it. It records nothing."""
        minimums = _minimums(min_sensitivity, min_specificity)
        with self._session.reading() as now:
            subject = subject_of(now, rubric, judge, trial)
            return foresee(now, gather(now, subject, round, where), minimums)

    def certify(
        self,
        rubric: str,
        *,
        reason: str,
        judge: str | None = None,
        trial: str | None = None,
        round: str | None = None,
        where: Mapping[str, str] | None = None,
        min_sensitivity: float | None = None,
        min_specificity: float | None = None,
        seen: str | None = None,
    ) -> Certificate:
        """Record that a version passed its gates, once, or raise `NotCertified`.

        `seen` is from `certifiable`. If the evidence has changed since, it raises `Conflict`.
        """
        minimums, reason = _minimums(min_sensitivity, min_specificity), check_reason(reason)
        with self._session.governing() as work:
            subject = subject_of(work.view, rubric, judge, trial)
            return certify(work, gather(work.view, subject, round, where), minimums, reason, seen)

    def estimate(
        self,
        rubric: str,
        *,
        judge: str | None = None,
        round: str | None = None,
        where: Mapping[str, str] | None = None,
        group_by: str | None = None,
        against: str | None = None,
        min: float | None = None,
        as_of: AsOf = None,
    ) -> Estimate:
        """The share that people would approve: the judge's own, corrected for its errors."""
        check_minimum("min", min)
        if against is not None and group_by is None:
            needs = Message(Option("against"), " needs ", Option("group_by", "TAG"), ".")
            raise InvalidInput(needs, "group_by")
        with self._session.reading(as_of) as now:
            subject = subject_of(now, rubric, judge, None)
            tag = (
                None if group_by is None else checked_name(known_tags(now.store, rubric), group_by)
            )
            found = gather(now, subject, round, where, tag)
            return estimate(found.framer, found.frame, found.setting, tag, against, min)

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
                found = [
                    one for one in found if handle_key(one.judge) == handle_key(clean_handle(judge))
                ]
                if not found:
                    raise NotFound(
                        f"There is no judge {judge!r}{f' under rubric {rubric}' if rubric else ''}."
                    )
            return Judges([with_refutations(now, one) for one in found], now.position)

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


def _minimums(sensitivity: float | None, specificity: float | None) -> dict[str, float | None]:
    check_minimum("min_sensitivity", sensitivity)
    check_minimum("min_specificity", specificity)
    return {"sensitivity": sensitivity, "specificity": specificity}
