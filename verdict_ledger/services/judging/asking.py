"""Making a run's calls, and recording the replies. No transaction is open during a call."""

from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import partial

from verdict_ledger.adapters.judge.advice import with_advice
from verdict_ledger.adapters.judge.call import Answerer, Call, CallResult, Judge
from verdict_ledger.adapters.judge.pool import Pool
from verdict_ledger.adapters.judge.schemas import response_format
from verdict_ledger.adapters.judge.settings import Settings
from verdict_ledger.core.progress import Progress
from verdict_ledger.core.session import Session
from verdict_ledger.domain.erasure.blanks import ERASED
from verdict_ledger.domain.errors import JudgeError, LedgerError
from verdict_ledger.domain.items.commands import Rate, RecordFailure
from verdict_ledger.domain.items.state import stream_of
from verdict_ledger.domain.judges.events import TrialOpened
from verdict_ledger.domain.retests.state import Retest
from verdict_ledger.services.judging.calling import Caller, Job
from verdict_ledger.services.judging.report import FailedCall, JudgeReport, PromptPreview

# A server that leaves this many calls in a row unanswered is down, or refuses our settings.
UNANSWERED_LIMIT = 8


@dataclass
class Asking:
    """Makes the calls of one run, records their results, and keeps the run's report."""

    session: Session
    rubric: str
    # None for a dry run.
    answerer: Answerer | None
    concurrency: int
    progress: Progress | None
    trial: TrialOpened | None = None
    retest: Retest | None = None
    _unanswered: int = 0
    _settings: dict[tuple[str, str], Settings] = field(default_factory=dict)
    # Results that wait to be recorded until it is known which settings the model takes.
    _unrecorded: list[CallResult] = field(default_factory=list)
    _to_repeat: list[Job] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.report = JudgeReport(self.rubric, dry_run=self.answerer is None)

    def settings_of(self, judge: Judge) -> Settings:
        key = (judge.model, repr(judge.settings))
        return self._settings.setdefault(key, Settings(judge.settings))

    def ask(self, calls: list[Job]) -> None:
        report = self.report
        report.planned += len(calls)
        self.caller = Caller(self.session, self.trial, self.settings_of, self.retest)
        if self.answerer:
            self.pool = Pool(partial(self.caller.ask, self.answerer), self.concurrency)
            self._report_progress()
            while calls:
                try:
                    self.pool.run(iter(calls), self._take)
                finally:
                    self._record_ready(everything=True)
                calls, self._to_repeat = self._to_repeat, []
            if self.pool.error:
                raise self.pool.error
            changes = (
                (key[0], c) for key, settings in self._settings.items() for c in settings.changes
            )
            report.adapted = list(dict.fromkeys(f"{model} {change}." for model, change in changes))
        # The ledger does not know what prompt a function would send.
        elif calls and not (report.preview or calls[0][0].prompt_id):
            self._preview(calls[0])

    def _preview(self, job: Job) -> None:
        if call := self.caller.call_for(job):
            schema = response_format(call.prompt.schema)["json_schema"]["schema"]
            self.report.preview = PromptPreview(call.item, call.prompt.messages, deepcopy(schema))

    def _take(self, results: list[CallResult | None]) -> None:
        """Take finished calls from the pool. None stands for an item whose text has gone."""
        outcomes = [outcome for outcome in results if outcome]
        erased = len(results) - len(outcomes)
        self.report.planned -= erased
        self.report.without_content += erased
        self._unrecorded += outcomes
        self._record_ready()
        for outcome in outcomes:
            self._unanswered = self._unanswered + 1 if outcome.may_be_outage else 0
            if self._unanswered >= UNANSWERED_LIMIT and isinstance(outcome.command, RecordFailure):
                self.pool.error = self.pool.error or JudgeError(
                    f"Stopped after {UNANSWERED_LIMIT} calls in a row got no reply, with "
                    f"{self.report.judged:,} judged. "
                    + with_advice(outcome.command.detail)
                    + " Once that is put right, run the command again to go on."
                )

    def _record_ready(self, *, everything: bool = False) -> None:
        """Record the waiting results. Repeat a call that failed under since-adapted settings."""
        unrecorded, self._unrecorded, ready = self._unrecorded, [], []
        for outcome in unrecorded:
            call = outcome.call
            if outcome.is_outdated and isinstance(outcome.command, RecordFailure):
                self._repeat(call)
            elif everything or call.settings.settled:
                ready.append(outcome)
            else:
                self._unrecorded.append(outcome)
        if ready:
            self._record(ready)

    def _repeat(self, call: Call) -> None:
        self._to_repeat.append((call.judge, stream_of(self.rubric, call.item)))

    def _record(self, ready: list[CallResult]) -> None:
        with replace(self.session, channel="judge").writing() as work:
            commands = []
            overtaken = self.caller.overtaken(
                [result.call for result in ready], self.rubric, work.view
            )
            for result, is_overtaken in zip(ready, overtaken, strict=True):
                if is_overtaken:
                    self._repeat(result.call)
                else:
                    commands.append(result.command)
            if self.trial and commands:
                # Open the trial only now, so that a mistyped model does not use up its name.
                asked, used = self.trial.settings, ready[0].call.settings.used
                adapted = {"settings": used, "asked": asked} if used != asked else {}
                work.use_trial(self.trial.model_copy(update=adapted))
                commands = [replace(command, trial=self.trial.trial) for command in commands]
            if self.retest:
                commands = [replace(command, trial=self.retest.name) for command in commands]
            outcomes = work.execute(commands)
        for command, outcome in zip(commands, outcomes, strict=True):
            if isinstance(outcome, LedgerError):
                # For example, the judge was suspended while the model was answering.
                self.pool.error = self.pool.error or outcome
            elif isinstance(command, RecordFailure) and outcome.ignored_text:
                # The server's error may quote an item that was erased meanwhile.
                self._count(replace(command, detail=ERASED))
            else:
                self._count(command)
        self._report_progress()

    def _count(self, command: Rate | RecordFailure) -> None:
        report, exchanges = self.report, command.provenance.exchanges if command.provenance else []
        report.prompt_tokens += sum(exchange.prompt_tokens or 0 for exchange in exchanges)
        report.completion_tokens += sum(exchange.completion_tokens or 0 for exchange in exchanges)
        if isinstance(command, Rate):
            report.judged += 1
            report.repaired += len(exchanges) > 1
            return
        report.failed += 1
        report.failures.append(
            FailedCall(command.item, command.rater, command.failure, with_advice(command.detail))
        )

    def _report_progress(self) -> None:
        if self.progress and self.report.planned:
            self.progress(self.report.judged + self.report.failed, self.report.planned)
