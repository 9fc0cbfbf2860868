"""Gathering the evidence for `validate`, `estimate` and `certify`."""

from verdict_ledger.core.view import LedgerView
from verdict_ledger.domain.errors import InvalidInput
from verdict_ledger.domain.items.state import stream_of
from verdict_ledger.domain.items.tags import Wanted
from verdict_ledger.domain.judges.certificates import Restoration, certificates_for
from verdict_ledger.domain.judges.trials import check_approval_rule, trial_named
from verdict_ledger.domain.judges.versions import is_outdated
from verdict_ledger.domain.remedies import Message, Option
from verdict_ledger.domain.rounds.events import RoundOpened
from verdict_ledger.domain.rubrics.scoring import VERDICTS
from verdict_ledger.projections.cards.tags import checked_name, checked_where, known_tags
from verdict_ledger.projections.engine.store import AnyOf
from verdict_ledger.projections.judges.cautions import JudgeEvidence
from verdict_ledger.projections.judges.frame import Framer, strata_of
from verdict_ledger.projections.judges.subject import Subject, judge_in_force, judge_on_trial
from verdict_ledger.projections.judges.table import JUDGED, item_id_in
from verdict_ledger.projections.rounds.table import rounds_of


def _subject(now: LedgerView, rubric: str, judge: str | None, trial: str | None) -> Subject:
    in_force = now.versions(rubric)[-1].rubric
    if trial is None:
        check_approval_rule(in_force)
        return judge_in_force(now.store, rubric, judge)
    if judge is not None:
        raise InvalidInput(
            Message("Give ", Option("judge"), " or ", Option("trial"), ", not both."), "trial"
        )
    return judge_on_trial(now.store, trial_named(now.trials, trial, rubric).event)


def gather(
    now: LedgerView,
    rubric: str,
    judge: str | None,
    trial: str | None,
    round: str | None,
    where: Wanted | None = None,
    group_by: str | None = None,
) -> JudgeEvidence:
    subject = _subject(now, rubric, judge, trial)
    if group_by is not None:
        group_by = checked_name(known_tags(now.store, rubric), group_by)
    tags = checked_where(now.store, rubric, where)
    opened = None if round is None else now.round(round, rubric)[0]
    framer = Framer(now.store, now.items, subject, opened, tags)
    frame, rounds = framer.count(group_by), rounds_of(now.store, rubric)
    strata, skewed = strata_of(frame.whole), None
    # People rated all that the judge did. That says little if it rated only a skewed sample.
    for row in rounds if frame.basis == "all" else ():
        if row.balanced and 0 < strata.rated <= row.items:
            drawn: RoundOpened = now.round(row.key)[0].event
            rated = {item_id_in(stream) for v in VERDICTS for stream in framer.streams(v)}
            if len(drawn.items) < drawn.frame and rated <= set(drawn.items):
                frame.basis, skewed = "convenience", row.key
    unjudged = (beyond := framer.beyond(strata)).items
    samples, later_sample = [row for row in rounds if row.random], False
    if opened and framer.random:
        size = sum(stratum.items for stratum in strata.each)
        unjudged = 0 if tags else max(0, opened.event.frame - framer.left_the_frame() - size)
        earlier = (row.key for row in reversed(samples) if row.position < opened.position)
        later_sample = any(_is_sample_for(subject, now, name) for name in earlier)
    return JudgeEvidence(
        framer,
        frame,
        strata,
        as_of=now.position,
        unjudged=unjudged,
        beyond=beyond,
        later_sample=later_sample,
        samples=[row.key for row in samples],
        skewed_sample=skewed,
        outdated=not subject.trial and is_outdated(subject.version, now.versions(rubric)[-1]),
        restoration=_restoration(now, subject),
    )


def _restoration(now: LedgerView, subject: Subject) -> Restoration | None:
    certificates = certificates_for(now.certificates, subject.rubric, subject.judge)
    return next(
        (s.unchecked for s in certificates if s.version == subject.id and s.unchecked), None
    )


def _is_sample_for(subject: Subject, now: LedgerView, round: str) -> bool:
    """Whether a random round was balanced on this version, or drew items that it has rated."""
    drawn: RoundOpened = now.round(round)[0].event
    if drawn.balance:
        return subject.was_drawn_on(drawn.balance)
    streams = AnyOf([stream_of(subject.rubric, item) for item in drawn.items])
    rows = now.store.tally(JUDGED, ("verdicts",), {"key": streams})
    return any(subject.answer(verdicts) for (verdicts,) in rows)
