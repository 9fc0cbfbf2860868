"""One run of a judge: whom to ask about which items, in ordinary work, a trial or a retest."""

from collections import Counter
from collections.abc import Callable
from dataclasses import astuple, dataclass, replace
from functools import partial

from verdict_ledger.adapters.judge.call import Judge
from verdict_ledger.core.view import LedgerView
from verdict_ledger.domain.errors import InvalidInput, Refused
from verdict_ledger.domain.handles import handle_key, spelling_among
from verdict_ledger.domain.items.state import stream_of
from verdict_ledger.domain.judges.certificates import certificates_for
from verdict_ledger.domain.judges.events import TrialOpened
from verdict_ledger.domain.judges.trials import resumed
from verdict_ledger.domain.remedies import Option, remedy
from verdict_ledger.domain.retests.state import find_retest, retest_named
from verdict_ledger.domain.rubrics.model import Rubric
from verdict_ledger.projections.agreement.table import known_raters
from verdict_ledger.projections.engine.handles import first_spellings
from verdict_ledger.projections.judges.certificate_sentences import uncertified
from verdict_ledger.projections.judges.standing import decisions_at_risk
from verdict_ledger.services.judging.asking import Asking
from verdict_ledger.services.judging.documents import shown_with
from verdict_ledger.services.judging.report import DEFAULT_JUDGE, JudgeReport
from verdict_ledger.services.judging.selection import (
    Chosen,
    Due,
    Judgeable,
    can_be_judged,
    is_borderline,
    select_for_trial,
    select_items,
    select_uncovered,
)
from verdict_ledger.services.rubrics.candidates import completed

# How often one run asks about an item of a retest, which cannot go on without its rating.
RETEST_TRIES = 3


@dataclass
class JudgeRun:
    asking: Asking
    chosen: Chosen

    def __post_init__(self) -> None:
        self.session, self.rubric = self.asking.session, self.asking.rubric
        self._without_full_text: set[str] = set()

    def check(self, judges: list[Judge]) -> None:
        """Refuse what a run would refuse, before a retest is paid for."""
        with self.session.reading() as now:
            self._checked_judges(now, judges)
            self.chosen.streams(now, self.rubric)

    def run(
        self, first: Judge, panel: list[Judge], *, again: bool, stale: bool, limit: int | None
    ) -> JudgeReport:
        """Ask the first judge about the items that are due, and then any panel."""
        report = self.asking.report
        with self.session.reading() as now:
            first, *panel = self._checked_judges(now, [first, *panel])
            streams = self.chosen.streams(now, self.rubric)
            select = partial(select_items, again=again, stale=stale)
            due = select(self._judgeable(now, streams), first, now.position)
        taken = self._ask_due(due, len(streams), limit)
        if panel:
            self._ask_panel(due.judge, panel, streams, set(taken), select, limit)
        return report

    def run_uncovered(self, judge: Judge, *, again: bool, limit: int | None) -> JudgeReport:
        """Ask again about the judge's decisions that no certificate covers."""
        report = self.asking.report
        with self.session.reading() as now:
            [judge] = self._checked_judges(now, [judge])
            at_risk = self._at_risk(now, judge)
            streams = [one for one in self.chosen.streams(now, self.rubric) if one in at_risk]
            certificates = certificates_for(now.certificates, self.rubric, judge.rater)
            items = self._judgeable(now, streams)
            due = select_uncovered(items, judge, now.position, certificates, again=again)
        report.asked_before = due.considered - len(due.streams)
        self._ask_due(due, len(streams), limit)
        with self.session.reading() as now:
            report.at_risk = len(self._at_risk(now, judge))
            certificates = certificates_for(now.certificates, self.rubric, judge.rater)
        usable = (s.record.event.version for s in certificates if not s.lasting)
        certified = any(judge.is_like(one.model, one.prompt_id) for one in usable)
        if due.considered and report.at_risk and not certified:
            report.cautions.append(uncertified(judge.rater, judge.model))
        return report

    def _at_risk(self, now: LedgerView, judge: Judge) -> set[str]:
        items = decisions_at_risk(now.store, self.rubric, now.certificates)[judge.rater]
        return {stream_of(self.rubric, item) for item in items}

    def _checked_judges(self, now: LedgerView, judges: list[Judge]) -> list[Judge]:
        """The judges, named as the ledger spells them. One that may not rate is refused."""
        judges = [replace(judge, rater=self._known_spelling(now, judge.rater)) for judge in judges]
        self._check(now, judges)
        for judge in judges:
            now.governance.check_not_suspended(judge.rater)
        return judges

    def run_trial(
        self, judge: Judge, name: str, candidate: Rubric | None, limit: int | None
    ) -> JudgeReport:
        """Run a trial or a retest. A suspended judge is allowed, to learn if it is mended."""
        with self.session.reading() as now:
            is_retest = find_retest(now.retests, name) is not None
        if is_retest:
            if candidate or any(astuple(self.chosen)):
                raise Refused(
                    f"The retest {name!r} has its own items and rubric, so choose neither."
                )
            return self.retest(judge, name, limit)
        with self.session.reading() as now:
            judge = replace(judge, rater=self._known_spelling(now, judge.rater))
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
                prompt_id=judge.prompt_id,
                settings=self.asking.settings_of(judge).used,
                definition=completed(now, candidate) if candidate else in_force,
                candidate=candidate is not None,
            )
            self.asking.trial = trial = resumed(now.trials, wanted)
            if trial is not wanted:
                self.asking.settings_of(judge).fix_to(trial.settings or {})
            streams = self.chosen.streams(now, self.rubric)
            due = select_for_trial(self._judgeable(now, streams), judge, trial.trial)
        self.asking.report.trial = trial.trial
        self._ask_due(due, len(streams), limit)
        return self.asking.report

    def retest(self, judge: Judge, name: str, limit: int | None = None) -> JudgeReport:
        """Ask about a retest's items in order, a few at a time, until it has a result."""
        with self.session.reading() as now:
            self.asking.retest = retest = retest_named(now.retests, name)
            event = retest.event
            if event.rubric != self.rubric or not (
                judge.rater == DEFAULT_JUDGE or retest.is_of(judge.rater)
            ):
                raise Refused(f"The retest {name!r} is of {event.rater}, under {event.rubric}.")
            if event.kind == "human":
                raise Refused(f"The retest {name!r} is of a person, so no model can answer it.")
            judge, outcome = replace(judge, rater=event.rater), now.retest_outcome(retest)
            self._check(now, [judge])
        report, at_once = self.asking.report, self.asking.concurrency
        report.trial = retest.name
        report.already_judged, asked = outcome.ratings, Counter[str]()
        if report.dry_run and outcome.open:
            unrated = list(retest.drawn)[outcome.ratings + outcome.passed_over :]
            self.asking.ask([(judge, stream) for stream in unrated[:limit]])
        while not report.dry_run and outcome.open and asked[outcome.due[0]] < RETEST_TRIES:
            room = at_once if limit is None else limit - asked.total()
            due = [stream for stream in outcome.due if asked[stream] < RETEST_TRIES]
            if not (due := due[: min(room, at_once)]):
                report.remaining = len(retest.drawn) - outcome.ratings - outcome.passed_over
                break
            asked.update(due)
            self.asking.ask([(judge, stream) for stream in due])
            with self.session.reading() as now:
                outcome = now.retest_outcome(now.retests[retest.name])
        report.result = outcome.result
        return report

    def _ask_due(self, due: Due, chosen: int, limit: int | None) -> list[str]:
        """Ask about the due items within the limit, and return their streams."""
        report, taken = self.asking.report, due.streams[:limit]
        report.already_judged, report.stale = due.rated, due.stale
        report.without_content = chosen - due.considered
        report.without_full_text = sorted(self._without_full_text)
        report.remaining = len(due.streams) - len(taken)
        self.asking.ask([(due.judge, stream) for stream in taken])
        return taken

    def _known_spelling(self, now: LedgerView, name: str) -> str:
        in_rubric = spelling_among(name, known_raters(now.store, self.rubric))
        return in_rubric or first_spellings(now.store, [name]).get(handle_key(name), name)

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
        if self.asking.answerer and self.session.by and not now.log.writable():
            raise Refused("This connection cannot record events, so no reply could be kept.")

    def _judgeable(self, now: LedgerView, streams: list[str]) -> Judgeable:
        for item, shown in shown_with(now, now.items(streams), self.asking.trial, None):
            if shown.lacks_full_text:
                self._without_full_text.add(item.id)
            elif can_be_judged(item.latest, shown):
                yield item, shown

    def _ask_panel(
        self,
        first: Judge,
        panel: list[Judge],
        streams: list[str],
        taken: set[str],
        select: Callable[[Judgeable, Judge, int], Due],
        limit: int | None,
    ) -> None:
        """Ask the panel about borderline items: those just judged, and others within the limit."""
        names = [member.rater for member in panel]
        calls: dict[str, list[Judge]] = {}
        with self.session.reading() as now:
            borderline = [
                item.stream
                for item, _ in self._judgeable(now, streams)
                if is_borderline(item.latest, first.rater, names)
            ]
            for member in panel:
                due = select(self._judgeable(now, borderline), member, now.position)
                for stream in due.streams:
                    calls.setdefault(stream, []).append(due.judge)
        room = None if limit is None else limit - len(taken)
        asked = [s for s in calls if s in taken] + [s for s in calls if s not in taken][:room]
        due_now = [(member, stream) for stream in asked for member in calls[stream]]
        self.asking.report.remaining += sum(map(len, calls.values())) - len(due_now)
        self.asking.ask(due_now)
