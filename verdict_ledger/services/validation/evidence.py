"""Gathering what a question about a judge rests on."""

from collections.abc import Mapping
from dataclasses import dataclass

from verdict_ledger.core.view import LedgerView
from verdict_ledger.domain.errors import InvalidInput
from verdict_ledger.domain.items.state import stream_of
from verdict_ledger.domain.judges.trials import check_decides, trial_named
from verdict_ledger.domain.judges.versions import is_outdated
from verdict_ledger.domain.record import Record
from verdict_ledger.domain.remedies import Message, Option
from verdict_ledger.domain.rounds.events import RoundOpened
from verdict_ledger.domain.rubrics.scoring import VERDICTS
from verdict_ledger.projections.cards.tags import checked_where
from verdict_ledger.projections.engine.store import AnyOf
from verdict_ledger.projections.judges.cautions import Setting
from verdict_ledger.projections.judges.frame import Frame, Framer, strata_of
from verdict_ledger.projections.judges.subject import Subject, judge_in_force, judge_on_trial
from verdict_ledger.projections.judges.table import JUDGED, id_in
from verdict_ledger.projections.judges.validation import Validation, validate
from verdict_ledger.projections.rounds.table import rounds_of


@dataclass(frozen=True, slots=True)
class Evidence:
    framer: Framer
    frame: Frame
    setting: Setting
    opened: Record[RoundOpened] | None

    def validation(self, minimums: Mapping[str, float | None]) -> Validation:
        return validate(self.framer, self.frame, self.setting, minimums)


def subject_of(now: LedgerView, rubric: str, judge: str | None, trial: str | None) -> Subject:
    in_force = now.versions(rubric)[-1].rubric
    if trial is None:
        check_decides(in_force)
        return judge_in_force(now.store, rubric, judge)
    if judge is not None:
        raise InvalidInput(
            Message("Give ", Option("judge"), " or ", Option("trial"), ", not both."), "trial"
        )
    return judge_on_trial(now.store, trial_named(now.trials, trial, rubric).event)


def gather(
    now: LedgerView,
    subject: Subject,
    round: str | None,
    where: Mapping[str, str] | None,
    group_by: str | None = None,
) -> Evidence:
    rubric, tags = subject.rubric, checked_where(now.store, subject.rubric, where)
    opened = None if round is None else now.round(round, rubric)[0]
    framer = Framer(now.store, now.items, subject, opened, tags)
    frame, rounds = framer.count(group_by), rounds_of(now.store, rubric)
    strata, kept_to = strata_of(frame.whole), None
    # People have rated all that it has, but that says little if it ran only on a skewed sample.
    for row in rounds if frame.basis == "all" else ():
        if row.balanced and 0 < strata.rated <= row.items:
            drawn: RoundOpened = now.round(row.key)[0].event
            own = {id_in(stream) for v in VERDICTS for stream in framer.streams(v)}
            if len(drawn.items) < drawn.frame and own <= set(drawn.items):
                frame.basis, kept_to = "convenience", row.key
    unjudged = (beyond := framer.beyond(strata)).items
    samples, later_sample = [row for row in rounds if row.random], False
    if opened and framer.random:
        size = sum(stratum.items for stratum in strata.each)
        unjudged = 0 if tags else max(0, opened.event.frame - size)
        earlier = (row.key for row in reversed(samples) if row.position < opened.position)
        later_sample = any(_is_sample_for(subject, now, name) for name in earlier)
    setting = Setting(
        as_of=now.position,
        unjudged=unjudged,
        beyond=beyond,
        later_sample=later_sample,
        samples=[row.key for row in samples],
        kept_to=kept_to,
        outdated=not subject.trial and is_outdated(subject.version, now.versions(rubric)[-1]),
    )
    return Evidence(framer, frame, setting, opened)


def _is_sample_for(subject: Subject, now: LedgerView, round: str) -> bool:
    """Whether a random round was balanced on this version, or drew items that it has rated."""
    drawn: RoundOpened = now.round(round)[0].event
    if drawn.balance:
        return subject.was_drawn_on(drawn.balance)
    streams = AnyOf([stream_of(subject.rubric, item) for item in drawn.items])
    rows = now.store.tally(JUDGED, ("verdicts",), {"key": streams})
    return any(subject.answer(verdicts) for (verdicts,) in rows)
