"""`Ledger`'s methods for the Senate."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from verdict_ledger.adapters.files.rubrics import read_rubric
from verdict_ledger.core.arguments import check_choice, optional_reason
from verdict_ledger.core.as_of import AsOf
from verdict_ledger.core.progress import Progress
from verdict_ledger.core.service import Service
from verdict_ledger.core.unit_of_work import UnitOfWork
from verdict_ledger.core.view import LedgerView
from verdict_ledger.domain.drift.alerts import Alert
from verdict_ledger.domain.handles import spelling_among
from verdict_ledger.domain.senate import commands
from verdict_ledger.domain.senate.choices import (
    CaseChoices,
    SenateChoices,
    case_choices,
    check_lapses_expected,
    senate_choices,
)
from verdict_ledger.domain.senate.decide import (
    SenateFacts,
    check_may_propose,
    check_motion_options,
    check_not_pending,
    decide,
)
from verdict_ledger.domain.senate.events import CaseLapse
from verdict_ledger.domain.senate.instructions import (
    INSTRUCTIONS_STREAM,
    Instruction,
    acknowledge,
    instructions_of,
)
from verdict_ledger.domain.senate.motions import ABOUT_A_RATER, MotionKind
from verdict_ledger.domain.senate.opening import named_alerts, request_to_open, standing_lapses
from verdict_ledger.domain.senate.rulings import count_votes
from verdict_ledger.domain.senate.state import Senate
from verdict_ledger.domain.text import check_reason, clean_handle
from verdict_ledger.projections.agreement.table import raters_ever
from verdict_ledger.projections.drift.dossier import Dossier
from verdict_ledger.projections.replay.proposed import trial_of
from verdict_ledger.projections.replay.report import Flip
from verdict_ledger.projections.reports.senate import CaseView, SenateView, case_view, senate_view
from verdict_ledger.services.case_items import alerts_for_cases
from verdict_ledger.services.dossiers import counted_case_view, dossier_of
from verdict_ledger.services.rubrics.candidates import amendment, completed, replay
from verdict_ledger.services.rubrics.methods import RubricSource


class Governing(Service):
    def senate(self, *, as_of: AsOf = None) -> SenateView:
        """List the Senate's members, the suspended raters and every case.

        Args:
            as_of: A position, time or date to answer as of. The default is now.
        """
        with self._session.reading(as_of) as now:
            return _senate_view(now, now.senate)

    def dossier(
        self, case: str, *, as_of: AsOf = None, progress: Progress | None = None
    ) -> Dossier:
        """Give a case with its evidence and its decisions at risk.

        A closed case has the evidence as its voters saw it.

        Args:
            case: The case's id, such as `case-1`.
            as_of: A position, time or date to answer as of. The default is now.
            progress: Called with how much is done and the total, as the work goes on.
        """
        with self._session.reading(as_of) as now:
            return dossier_of(now, now.senate.case(case), progress)

    def flips(
        self, case: str, *, motion: int | None = None, progress: Progress | None = None
    ) -> list[Flip]:
        """List every item whose status an amendment would have changed when it was proposed.

        The motion itself stores only the first 200 of them.

        Args:
            case: The case's id, such as `case-1`.
            motion: The position of the motion to amend. The default is the case's last.
            progress: Called with how much is done and the total, as the work goes on.
        """
        with self._session.reading() as now:
            rubric, proposed_replay = now.senate.case(case).amendment(motion)
            return replay(
                now.at(proposed_replay["as_of"]), rubric, progress, trial_of(proposed_replay)
            ).flips

    def senate_choices(self) -> SenateChoices:
        """Say which cases could be opened now, and which alerts acknowledged.

        It also says which cases would lapse if each member were unseated.
        """
        with self._session.reading() as now:
            lapses = standing_lapses(now.certificates)
            facts = SenateFacts(now.alerts, now.governance.suspended, lapses=lapses)
            return senate_choices(now.senate, now.governance, facts)

    def case_choices(self, case: str) -> CaseChoices:
        """Say whether whoever is acting could vote in a case or propose each motion.

        Args:
            case: The case's id, such as `case-1`.
        """
        with self._session.reading() as now:
            found, by = now.senate.case(case), spelling_among(self.by, now.senate.members)
            raters = raters_ever(now.store) if by and not (found.pending or found.closed_at) else ()
            facts = SenateFacts(now.alerts, now.governance.suspended, raters)
            return case_choices(now.senate, found, by or self.by, facts)

    def seat(self, *members: str) -> SenateView:
        """Add members to the Senate. They vote in the cases that are opened from now on.

        Args:
            members: Their handles. Anyone who is already seated is skipped.
        """
        with self._session.governing() as work:
            for member in members:
                _decide(work, commands.Seat(_member(work, member)))
            return _senate_view(work.view, work.senate)

    def unseat(self, member: str, *, lapsing: Collection[str] | None = None) -> SenateView:
        """Remove a member from the Senate.

        Votes that they have already cast stand. A motion that can no longer carry fails, and a case
        with too few voters left lapses.

        Args:
            member: The member's handle.
            lapsing: The ids of the cases that you accept may lapse. If any other would, the call is
                refused. The default accepts any.
        """
        with self._session.governing() as work:
            member = _member(work, member)
            if lapsing is not None:
                check_lapses_expected(work.senate, member, lapsing, work.governance, _facts(work))
            _decide(work, commands.Unseat(member))
            return _senate_view(work.view, work.senate)

    def open_case(
        self, *alerts: str, reason: str | None = None, lapse: str | None = None
    ) -> CaseView:
        """Open a case on alerts, a closed case, a judge's lapse or a question.

        Every other open alert on the same rater or pair joins the case. If the alerts belong in a
        case that is already open, they are added to that one.

        Args:
            alerts: The ids of open alerts. Or the id of one closed case, whose alerts and lapses
                the new case then takes up.
            reason: What the Senate is asked to consider. With nothing else, the case is on this
                question.
            lapse: In place of alerts, a judge whose certificate has lapsed.
        """
        judge = None if lapse is None else clean_handle(lapse, "lapse")
        request = request_to_open(alerts, judge, optional_reason(reason))
        with self._session.governing() as work:
            _decide(work, request, lapses=standing_lapses(work.view.certificates) if judge else ())
            cases = work.senate.open_cases
            with_these_alerts = [c for c in cases if any(alert.id in alerts for alert in c.alerts)]
            return case_view(
                work.senate, (with_these_alerts or cases)[-1], alerts_for_cases(work.view)
            )

    def propose(
        self,
        case: str | None,
        motion: MotionKind,
        *,
        reason: str | None = None,
        rater: str | None = None,
        rubric: RubricSource | None = None,
        from_now: bool = False,
        trial: str | None = None,
        replacing: int | None = None,
        progress: Progress | None = None,
    ) -> CaseView:
        """Propose a motion in a case, as the member who is acting.

        Args:
            case: The case's id, such as `case-1`. With None, a case is opened on `reason` in the
                same transaction, so a refused motion leaves no case.
            motion: `dismiss`, `recalibrate`, `reopen`, `redo`, `suspend`, `reinstate` or `amend`.
            reason: Why you propose it. For `recalibrate`, the instruction to the raters.
            rater: For `redo`, `suspend` and `reinstate`: the rater. The default is the one whom the
                evidence or an earlier ruling names or, for `reinstate`, the only one who is
                suspended.
            rubric: For `amend`: the new version, as a path or a `Rubric`.
            from_now: For `amend`: existing items keep the rubric version that they have.
            trial: For `amend`: a trial whose scores stand in for the judge's, in the replay that
                the voters see.
            replacing: For `amend`: the version that you replayed against. The motion is refused if
                another has been adopted since.
            progress: Called with how much is done and the total, as the work goes on.
        """
        check_choice("motion", motion, MotionKind)
        check_motion_options(motion, rater=rater, rubric=rubric, from_now=from_now, trial=trial)
        reason, rater = optional_reason(reason), None if rater is None else clean_handle(rater)
        with self._session.governing() as work:
            by = work.names.act_as_one_of(work.senate.members)
            candidate = None if rubric is None else read_rubric(rubric)
            if case is None:
                if candidate:
                    check_not_pending(work.senate, completed(work.view, candidate))
                _decide(work, commands.OpenCase((), check_reason(reason or "")))
                case = work.senate.open_cases[-1].id
            proposal = commands.Propose(case, by, motion, reason, rater)
            if candidate:
                # Refuse now if we can, because the replay may take long.
                check_may_propose(work.senate, work.senate.case(case), by, _facts(work))
                amended, proposed_replay = amendment(
                    work.view,
                    candidate,
                    from_now=from_now,
                    trial=trial,
                    replacing=replacing,
                    progress=progress,
                )
                proposal = replace(
                    proposal, rubric=amended, from_now=from_now, replay=proposed_replay
                )
            _decide(work, proposal, raters_ever(work.view.store) if motion in ABOUT_A_RATER else ())
            return counted_case_view(work.view, work.senate, case, progress)

    def vote(
        self,
        case: str,
        yes: bool,
        *,
        reason: str | None = None,
        motion: int | None = None,
        evidence_id: str | None = None,
        progress: Progress | None = None,
    ) -> CaseView:
        """Vote on the motion before a case, as the member who is acting.

        A vote is final. The vote that carries a motion puts it into effect in the same transaction.

        Args:
            case: The case's id, such as `case-1`.
            yes: True for the motion, and False against it.
            reason: Why you vote this way.
            motion: The position of the motion that you read. The vote is refused if another motion
                is now before the case.
            evidence_id: The case's `evidence_id` when you read it. The vote is refused if an alert
                has joined the case, or another rater has been named, since then.
            progress: Called with how much is done and the total, as the work goes on.
        """
        with self._session.governing() as work:
            by = work.names.act_as_one_of(work.senate.members)
            vote = commands.Vote(case, by, yes, optional_reason(reason), motion, evidence_id)
            _decide(work, vote, progress=progress)
            return counted_case_view(work.view, work.senate, case, progress)

    def acknowledge(self, *alerts: str, reason: str) -> list[Alert]:
        """Close alerts that no Senate member can vote on, and restart their series.

        Args:
            alerts: The alerts' ids.
            reason: Why, for whoever audits this later.
        """
        with self._session.governing() as work:
            _decide(work, commands.Acknowledge(alerts, check_reason(reason)))
            return named_alerts(work.view.alerts, alerts)

    def instructions(self) -> list[Instruction]:
        """List what each carried `recalibrate` motion told the raters, and who has read it."""
        with self._session.reading() as now:
            return _instructions(now)

    def acknowledge_instruction(self, case: str | int) -> Instruction:
        """Record that whoever is acting has read a case's instruction to the raters.

        Doing so again records nothing.

        Args:
            case: The case's id, such as `case-1`, or its number.
        """
        with self._session.writing() as work:
            case = work.view.senate.case(case).id
            work.names.look_up(())
            work.record(list(acknowledge(_instructions(work.view), case, work.names.actor)))
            work.flush()
            return next(each for each in _instructions(work.view) if each.case == case)

    def suspended_in(self) -> str | None:
        """Give the case that suspended whoever is acting, or None if they are not suspended."""
        with self._session.reading() as now:
            return now.governance.suspended_in(self.by)


def _senate_view(now: LedgerView, senate: Senate) -> SenateView:
    return senate_view(senate, now.governance, alerts_for_cases(now), now.accounts)


def _member(work: UnitOfWork, name: str) -> str:
    return work.names.spelt(clean_handle(name, "member"), work.senate.members)


def _decide(
    work: UnitOfWork,
    command: commands.SenateCommand,
    raters: Collection[str] = (),
    lapses: Sequence[CaseLapse] = (),
    progress: Progress | None = None,
) -> None:
    """Record a command, and then whatever the votes in each open case now decide."""
    facts = replace(_facts(work), raters=raters, lapses=lapses)
    work.record(decide(work.senate, command, facts))
    for case in work.senate.open_cases:
        work.record(count_votes(work.senate, case, work.governance, facts.alerts), progress)
    work.flush()


def _facts(work: UnitOfWork) -> SenateFacts:
    return SenateFacts(work.view.alerts, work.governance.suspended)


def _instructions(now: LedgerView) -> list[Instruction]:
    return instructions_of(now.senate, now.log.folded((INSTRUCTIONS_STREAM,), list))
