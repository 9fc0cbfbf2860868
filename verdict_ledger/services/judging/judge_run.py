"""One run of a judge. No transaction is open while a model is being asked."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from copy import deepcopy
from dataclasses import astuple, dataclass, field, replace
from functools import partial

from verdict_ledger.adapters.judge.advice import with_advice
from verdict_ledger.adapters.judge.call import Call, CallResult, Judge
from verdict_ledger.adapters.judge.client import Endpoint
from verdict_ledger.adapters.judge.pool import Pool
from verdict_ledger.adapters.judge.schemas import response_format
from verdict_ledger.adapters.judge.settings import Settings
from verdict_ledger.core.session import Progress, Session
from verdict_ledger.core.view import LedgerView
from verdict_ledger.domain.erasure.blanks import ERASED
from verdict_ledger.domain.errors import InvalidInput, JudgeError, LedgerError, Refused
from verdict_ledger.domain.handles import handle_key, spelling_among
from verdict_ledger.domain.items.commands import Rate, RecordFailure
from verdict_ledger.domain.items.state import Item, stream_of
from verdict_ledger.domain.judges.events import TrialOpened
from verdict_ledger.domain.judges.trials import resumed
from verdict_ledger.domain.remedies import Option, remedy
from verdict_ledger.domain.retests.state import Retest, find_retest, retest_named
from verdict_ledger.domain.rubrics.model import Rubric
from verdict_ledger.projections.agreement.table import known_raters
from verdict_ledger.projections.engine.handles import first_spellings
from verdict_ledger.projections.judges.sentences import uncertified
from verdict_ledger.projections.judges.standing import decisions_at_risk
from verdict_ledger.services.judging.calling import Caller, Job
from verdict_ledger.services.judging.report import DEFAULT_JUDGE, FailedCall, JudgeReport, Preview
from verdict_ledger.services.judging.selection import (
    Chosen,
    Due,
    can_be_judged,
    is_borderline,
    select_for_trial,
    select_items,
    select_uncovered,
)
from verdict_ledger.services.rubrics.candidates import completed

# A server that leaves this many calls in a row unanswered is down, or refuses our settings.
UNANSWERED_LIMIT = 8
# How often one run asks about an item of a retest, which cannot go on without its rating.
RETEST_TRIES = 3


@dataclass
class JudgeRun:
    session: Session
    rubric: str
    chosen: Chosen
    # None for a dry run.
    endpoint: Endpoint | None
    concurrency: int
    progress: Progress | None
    report: JudgeReport = field(init=False)
    _unanswered: int = 0
    _trial: TrialOpened | None = None
    _retest: Retest | None = None
    _settings: dict[tuple[str, str], Settings] = field(default_factory=dict)
    # Failures that came before it was known which settings the model takes.
    _held: list[CallResult] = field(default_factory=list)
    _to_repeat: list[Job] = field(default_factory=list)

    def check(self, judges: list[Judge]) -> None:
        """Refuse what a run would refuse, before a retest is paid for."""
        with self.session.reading() as now:
            self._admitted(now, judges)
            self.chosen.streams(now, self.rubric)

    def run(
        self, first: Judge, panel: list[Judge], *, again: bool, stale: bool, limit: int | None
    ) -> JudgeReport:
        report = self.report = JudgeReport(self.rubric, dry_run=self.endpoint is None)
        with self.session.reading() as now:
            first, *panel = self._admitted(now, [first, *panel])
            streams = self.chosen.streams(now, self.rubric)
            select = partial(select_items, again=again, stale=stale)
            due = select(self._judgeable(now, streams), first, now.position)
        taken = self._ask_first(due, len(streams), limit)
        if panel:
            self._ask_panel(due.judge, panel, streams, set(taken), select, limit)
        return report

    def run_uncovered(self, judge: Judge, *, again: bool, limit: int | None) -> JudgeReport:
        """Ask again about the judge's decisions that no certificate covers."""
        report = self.report = JudgeReport(self.rubric, dry_run=self.endpoint is None)
        with self.session.reading() as now:
            [judge] = self._admitted(now, [judge])
            at_risk = self._at_risk(now, judge)
            streams = [one for one in self.chosen.streams(now, self.rubric) if one in at_risk]
            own = [s for s in now.certificates if s.is_for(self.rubric, judge.rater)]
            items = self._judgeable(now, streams)
            due = select_uncovered(items, judge, now.position, own, again=again)
        report.asked_before = due.considered - len(due.streams)
        self._ask_first(due, len(streams), limit)
        with self.session.reading() as now:
            report.at_risk = len(self._at_risk(now, judge))
            own = [s for s in now.certificates if s.is_for(self.rubric, judge.rater)]
        usable = (s for s in own if s.record.event.version.model == judge.model and not s.lasting)
        if due.considered and report.at_risk and not any(usable):
            report.cautions.append(uncertified(judge.rater, judge.model))
        return report

    def _at_risk(self, now: LedgerView, judge: Judge) -> set[str]:
        items = decisions_at_risk(now.store, self.rubric, now.certificates)[judge.rater]
        return {stream_of(self.rubric, item) for item in items}

    def _admitted(self, now: LedgerView, judges: list[Judge]) -> list[Judge]:
        """The judges, with their names as the ledger spells them."""
        judges = [replace(judge, rater=self._spelt(now, judge.rater)) for judge in judges]
        self._check(now, judges)
        for judge in judges:
            now.governance.check_not_suspended(judge.rater)
        return judges

    def try_out(
        self, judge: Judge, name: str, candidate: Rubric | None, limit: int | None
    ) -> JudgeReport:
        """A suspended judge may be tried, since that is how to learn whether it is mended."""
        with self.session.reading() as now:
            is_retest = find_retest(now.retests, name) is not None
        if is_retest:
            if candidate or any(astuple(self.chosen)):
                raise Refused(
                    f"The retest {name!r} has its own items and rubric, so choose neither."
                )
            return self.retest(judge, name, limit)
        with self.session.reading() as now:
            judge = replace(judge, rater=self._spelt(now, judge.rater))
            self._check(now, [judge])
            if candidate and candidate.name != self.rubric:
                raise Refused(
                    f"The candidate does not fit: it is named {candidate.name}, not {self.rubric}."
                )
            in_force = now.versions(self.rubric)[-1].rubric
            wanted = TrialOpened(
                trial=name,
                rater=judge.rater,
                model=judge.model,
                settings=self._settings_of(judge).used,
                definition=completed(now, candidate) if candidate else in_force,
                candidate=candidate is not None,
            )
            self._trial = trial = resumed(now.trials, wanted)
            if trial is not wanted:
                self._settings_of(judge).keep_to(trial.settings or {})
            streams = self.chosen.streams(now, self.rubric)
            due = select_for_trial(self._judgeable(now, streams), judge, trial.trial)
        self.report = JudgeReport(self.rubric, dry_run=self.endpoint is None, trial=trial.trial)
        self._ask_first(due, len(streams), limit)
        return self.report

    def retest(self, judge: Judge, name: str, limit: int | None = None) -> JudgeReport:
        """Ask about a retest's items in order, a few at a time, until it has a result."""
        with self.session.reading() as now:
            self._retest = retest = retest_named(now.retests, name)
            event = retest.event
            if event.rubric != self.rubric or not (
                judge.rater == DEFAULT_JUDGE or retest.is_of(judge.rater)
            ):
                raise Refused(f"The retest {name!r} is of {event.rater}, under {event.rubric}.")
            if event.kind == "human":
                raise Refused(f"The retest {name!r} is of a person, so no model can answer it.")
            judge, outcome = replace(judge, rater=event.rater), now.retest_outcome(retest)
            self._check(now, [judge])
        report = self.report = JudgeReport(self.rubric, not self.endpoint, trial=retest.name)
        report.already_judged, asked = outcome.ratings, Counter[str]()
        if report.dry_run and outcome.open:
            unrated = list(retest.drawn)[outcome.ratings + outcome.passed_over :]
            self._ask([(judge, stream) for stream in unrated[:limit]])
        while self.endpoint and outcome.open and asked[outcome.due[0]] < RETEST_TRIES:
            room = self.concurrency if limit is None else limit - asked.total()
            due = [stream for stream in outcome.due if asked[stream] < RETEST_TRIES]
            if not (due := due[: min(room, self.concurrency)]):
                report.remaining = len(retest.drawn) - outcome.ratings - outcome.passed_over
                break
            asked.update(due)
            self._ask([(judge, stream) for stream in due])
            with self.session.reading() as now:
                outcome = now.retest_outcome(now.retests[retest.name])
        report.result = outcome.result
        return report

    def _ask_first(self, due: Due, chosen: int, limit: int | None) -> list[str]:
        report, taken = self.report, due.streams[:limit]
        report.already_judged, report.stale = due.rated, due.stale
        report.without_content = chosen - due.considered
        report.remaining = len(due.streams) - len(taken)
        self._ask([(due.judge, stream) for stream in taken])
        return taken

    def _settings_of(self, judge: Judge) -> Settings:
        key = (judge.model, repr(judge.settings))
        return self._settings.setdefault(key, Settings(judge.settings))

    def _spelt(self, now: LedgerView, name: str) -> str:
        own = spelling_among(name, known_raters(now.store, self.rubric))
        return own or first_spellings(now.store, [name]).get(handle_key(name), name)

    def _check(self, now: LedgerView, judges: list[Judge]) -> None:
        """Refuse before paying for replies that could not be recorded."""
        if len(judges) > 1 and not now.versions(self.rubric)[-1].borderline:
            raise InvalidInput(
                f"A panel hears borderline items, and {self.rubric} has no policy.borderline.",
                "panel",
            )
        now.check_rubric(self.rubric)
        kinds = known_raters(now.store, self.rubric)
        for judge in judges:
            if kinds.get(judge.rater) == "human":
                raise Refused(
                    f"{judge.rater!r} is a person here."
                    + remedy("Name the judge with ", Option("rater"), ".")
                )
        if self.endpoint and self.session.by and not now.log.writable():
            raise Refused("This connection cannot record events, so no reply could be kept.")

    def _judgeable(self, now: LedgerView, streams: list[str]) -> Iterator[Item]:
        return (item for item in now.items(streams) if can_be_judged(item.latest))

    def _ask_panel(
        self,
        first: Judge,
        panel: list[Judge],
        streams: list[str],
        taken: set[str],
        select: Callable[[Iterable[Item], Judge, int], Due],
        limit: int | None,
    ) -> None:
        """The limit counts items: a panel hears those just judged, and others if there is room."""
        names = [member.rater for member in panel]
        calls: dict[str, list[Judge]] = {}
        with self.session.reading() as now:
            close = [
                item.stream
                for item in self._judgeable(now, streams)
                if is_borderline(item.latest, first.rater, names)
            ]
            for member in panel:
                due = select(now.items(close), member, now.position)
                for stream in due.streams:
                    calls.setdefault(stream, []).append(due.judge)
        room = None if limit is None else limit - len(taken)
        asked = [s for s in calls if s in taken] + [s for s in calls if s not in taken][:room]
        due_now = [(member, stream) for stream in asked for member in calls[stream]]
        self.report.remaining += sum(map(len, calls.values())) - len(due_now)
        self._ask(due_now)

    def _ask(self, calls: list[Job]) -> None:
        report = self.report
        report.planned += len(calls)
        self.caller = Caller(self.session, self._trial, self._settings_of, self._retest)
        if self.endpoint:
            self.pool = Pool(partial(self.caller.ask, self.endpoint), self.concurrency)
            self._advance()
            while calls:
                try:
                    self.pool.run(iter(calls), self._take)
                finally:
                    self._release(everything=True)
                calls, self._to_repeat = self._to_repeat, []
            if self.pool.error:
                raise self.pool.error
            changes = ((key[0], c) for key, own in self._settings.items() for c in own.changes)
            report.adapted = list(dict.fromkeys(f"{model} {change}." for model, change in changes))
        elif not report.preview and calls and (one := self.caller.call_for(calls[0])):
            schema = response_format(one.prompt.schema)["json_schema"]["schema"]
            report.preview = Preview(one.item, one.prompt.messages, deepcopy(schema))

    def _take(self, results: list[CallResult | None]) -> None:
        outcomes = [outcome for outcome in results if outcome]
        erased = len(results) - len(outcomes)
        self.report.planned -= erased
        self.report.without_content += erased
        self._held += outcomes
        self._release()
        for outcome in outcomes:
            self._unanswered = self._unanswered + 1 if outcome.ominous else 0
            if self._unanswered >= UNANSWERED_LIMIT and isinstance(outcome.command, RecordFailure):
                self.pool.error = self.pool.error or JudgeError(
                    f"Stopped after {UNANSWERED_LIMIT} calls in a row got no reply, with "
                    f"{self.report.judged:,} judged. "
                    + with_advice(outcome.command.detail)
                    + " Once that is put right, run the command again to go on."
                )

    def _release(self, *, everything: bool = False) -> None:
        """Record the held results. A call that failed under since-adapted settings is repeated."""
        held, self._held, ready = self._held, [], []
        for outcome in held:
            call = outcome.call
            if outcome.is_outdated and isinstance(outcome.command, RecordFailure):
                self._repeat(call)
            elif everything or call.settings.settled:
                ready.append(outcome)
            else:
                self._held.append(outcome)
        if ready:
            self._record(ready)

    def _repeat(self, call: Call) -> None:
        self._to_repeat.append((call.judge, stream_of(self.rubric, call.item)))

    def _record(self, ready: list[CallResult]) -> None:
        with replace(self.session, channel="judge").writing() as work:
            commands = []
            overtaken = self.caller.overtaken([one.call for one in ready], self.rubric, work.view)
            for one, is_overtaken in zip(ready, overtaken, strict=True):
                if is_overtaken:
                    self._repeat(one.call)
                else:
                    commands.append(one.command)
            if self._trial and commands:
                # Open the trial only now, so that a mistyped model does not use up its name.
                asked, used = self._trial.settings, ready[0].call.settings.used
                adapted = {"settings": used, "asked": asked} if used != asked else {}
                work.use_trial(self._trial.model_copy(update=adapted))
                commands = [replace(command, trial=self._trial.trial) for command in commands]
            if self._retest:
                commands = [replace(command, trial=self._retest.name) for command in commands]
            outcomes = work.execute(commands)
        for command, outcome in zip(commands, outcomes, strict=True):
            if isinstance(outcome, LedgerError):
                # A suspension came while the model was answering, say.
                self.pool.error = self.pool.error or outcome
            elif isinstance(command, RecordFailure) and outcome.ignored_text:
                # The server's error may quote an item that was erased meanwhile.
                self._count(replace(command, detail=ERASED))
            else:
                self._count(command)
        self._advance()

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

    def _advance(self) -> None:
        if self.progress and self.report.planned:
            self.progress(self.report.judged + self.report.failed, self.report.planned)
