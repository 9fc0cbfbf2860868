"""The retest that a judge's run holds by itself when its share of approvals has moved."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from verdict_ledger.adapters.judge.call import Judge
from verdict_ledger.core.session import Session
from verdict_ledger.core.view import LedgerView
from verdict_ledger.domain.errors import JudgeError, Refused
from verdict_ledger.domain.handles import handle_key
from verdict_ledger.domain.judges import restoring
from verdict_ledger.domain.judges.certificates import CertificateState, Lapse
from verdict_ledger.domain.judges.events import CERTIFICATES_STREAM
from verdict_ledger.domain.remedies import without_remedies
from verdict_ledger.domain.retests.drawing import MOST_ITEMS
from verdict_ledger.domain.retests.events import RetestResult
from verdict_ledger.domain.retests.state import Retest
from verdict_ledger.projections.judges.lapses import present_tracking
from verdict_ledger.services.judging.judge_run import JudgeRun
from verdict_ledger.services.judging.report import LapseRetest
from verdict_ledger.services.retests.opening import draft_retest, record_retest


@dataclass
class Restorer:
    """Retests the judges whose certificates lapsed by share, and records the results."""

    session: Session
    rubric: str
    # Each retest is a run of its own, so that its cost is counted apart.
    new_run: Callable[[], JudgeRun]
    judges: list[Judge]
    dry_run: bool
    limit: int | None
    retests: list[LapseRetest] = field(default_factory=list)
    cautions: list[str] = field(default_factory=list)
    # The positions of each certificate and lapse that this run has already handled.
    _handled: set[tuple[int, int]] = field(default_factory=set)

    def settle(self) -> None:
        """Handle each such lapse that this run has not handled yet."""
        by_name = {handle_key(judge.rater): judge for judge in self.judges}
        with self.session.reading() as now:
            standings = [s for s in now.certificates if s.record.event.rubric == self.rubric]
        for standing in reversed(standings):
            judge = by_name.get(handle_key(standing.record.event.rater))
            if not judge or not (lapse := restoring.lapse_to_retest(standing)):
                continue
            if restoring.is_superseded(standing, standings):
                continue
            if (key := (standing.record.position, lapse.position)) not in self._handled:
                self._handled.add(key)
                self._handle_lapse(standing, lapse, judge)

    def _handle_lapse(self, standing: CertificateState, lapse: Lapse, judge: Judge) -> None:
        self.new_run().check(self.judges)
        certified = standing.record.event
        lapsed = f"The certificate of {certified.rater} has lapsed"
        is_certified_version = judge.is_like(certified.version.model, certified.version.prompt_id)
        if obstacle := restoring.obstacle(standing, asks_its_version=is_certified_version):
            self.cautions.append(obstacle)
        elif self.dry_run:
            most = min(MOST_ITEMS, MOST_ITEMS if self.limit is None else self.limit)
            self.cautions.append(f"{lapsed}, so a retest would ask about up to {most} more items.")
        else:
            # Retest with the certified settings, whatever settings this run has.
            certified_judge = replace(
                judge, rater=certified.rater, settings=certified.version.settings or {}
            )
            try:
                self._retest(standing, lapse, certified_judge)
            except Refused as refusal:
                cause = without_remedies(refusal.message)
                self.cautions.append(f"{lapsed}, and cannot be retested. {cause}")

    def _retest(self, standing: CertificateState, lapse: Lapse, judge: Judge) -> None:
        name, run = self._find_or_open_retest(standing, lapse).name, self.new_run()
        try:
            run.retest(judge, name, self.limit)
        except JudgeError as error:
            self.cautions.append(f"The retest {name} stopped. " + error.message)
        cost = run.asking.report
        self.retests.append(
            LapseRetest(
                retest=name,
                rater=judge.rater,
                certificate=standing.record.position,
                result=self._conclude(standing.record.position, lapse, name),
                calls=cost.judged + cost.failed,
                prompt_tokens=cost.prompt_tokens,
                completion_tokens=cost.completion_tokens,
            )
        )

    def _find_or_open_retest(self, standing: CertificateState, lapse: Lapse) -> Retest:
        with self.session.reading() as now:
            if known := _usable_retest(now, standing, lapse):
                return known
            name = restoring.retest_name_for(lapse, [*now.retests, *now.trials])
            rater, version = standing.record.event.rater, standing.version
            draft = draft_retest(now, name, self.rubric, rater, before=lapse.onset, version=version)
        with self.session.writing() as work:
            # Another run may have opened one meanwhile.
            return _usable_retest(work.view, standing, lapse) or record_retest(
                work, draft.model_copy(update={"certificate": standing.record.position})
            )

    def _conclude(self, certificate: int, lapse: Lapse, name: str) -> RetestResult | None:
        """Record the retest's result and return it. None if it has settled nothing yet."""
        with self.session.governing() as work:
            now, retest = work.view, work.view.retests[name]
            [standing] = [s for s in now.certificates if s.record.position == certificate]
            outcome = now.retest_outcome(retest)
            if outcome.open:
                return None
            if not restoring.is_by_version(standing, retest, now.items([*retest.drawn])):
                self.cautions.append(f"Another version gave many of the answers in {name}.")
                return None
            # While the model was answering, someone may have revoked it, or another run ended this.
            if restoring.lapse_to_retest(standing) != lapse:
                concluded = standing.retested or standing.is_valid
                return outcome.result if concluded else None
            tracking = present_tracking(now.current, standing)
            event = restoring.conclusion(standing, tracking, name, outcome.result)
            work.append(CERTIFICATES_STREAM, event)
            return outcome.result


def _usable_retest(now: LedgerView, standing: CertificateState, lapse: Lapse) -> Retest | None:
    """A retest that is under way or has ended, so that no second one is paid for."""
    for retest in restoring.retests_on(standing, lapse, now.retests):
        is_under_way = retest.event.certificate and not retest.ended
        if is_under_way or restoring.is_by_version(standing, retest, now.items([*retest.drawn])):
            return retest
    return None
