"""The rules for trials: named runs of a judge that decide nothing."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

from verdict_ledger.domain.errors import Conflict, InvalidInput, NotFound, Refused, suggestion
from verdict_ledger.domain.handles import handle_key, spelling_among
from verdict_ledger.domain.items.aspects import statuses_of
from verdict_ledger.domain.items.commands import Rate, RecordFailure
from verdict_ledger.domain.items.content import Content
from verdict_ledger.domain.items.duplicates import imported_before
from verdict_ledger.domain.items.events import JudgeRuled, TrialEvent, TrialFailed, TrialRated
from verdict_ledger.domain.items.ratings import failure_of, round_of, with_remarks
from verdict_ledger.domain.items.revisions import revision_seen
from verdict_ledger.domain.items.state import Item, Revision
from verdict_ledger.domain.judges.events import TrialOpened
from verdict_ledger.domain.record import Record
from verdict_ledger.domain.remedies import Job, remedy
from verdict_ledger.domain.rubrics.model import Rubric
from verdict_ledger.domain.rubrics.scoring import Scorer, scorer_of
from verdict_ledger.domain.text import clean_id, listed

Trials = dict[str, Record[TrialOpened]]


def trial_named(trials: Trials, name: str, rubric: str | None = None) -> Record[TrialOpened]:
    if not (spelt := spelling_among(clean_id(name, "trial"), trials)):
        known = f"Trials: {listed(list(trials)[-30:])}." if trials else "None has been run."
        raise NotFound(
            f"There is no trial {name!r}.{suggestion(name, trials)} {known}"
            + remedy("For a retest, see ", Job("retest show"), ".")
        )
    if rubric not in (None, its_rubric := trials[spelt].event.definition.name):
        raise Refused(
            f"The trial {spelt!r} does not fit: it is of rubric {its_rubric}, not {rubric}."
        )
    return trials[spelt]


def check_approval_rule(rubric: Rubric) -> None:
    if not rubric.approve:
        raise Refused(
            f"Rubric {rubric.name!r} has no approval rule, so a judge gives no verdicts to check. "
            "Adopt a version with an [approve] section."
        )


def resumed(trials: Trials, wanted: TrialOpened) -> TrialOpened:
    """The existing trial of that name, or `wanted` if there is none. A different one is refused."""
    if not (spelt := spelling_among(wanted.trial, trials)):
        check_approval_rule(wanted.definition)
        return wanted
    known = trials[spelt].event
    same_rubric = known.definition.name == wanted.definition.name
    # Ratings that were made elsewhere say nothing of their settings or their rubric's words.
    asked_by_ledger = wanted.settings is not None
    for what, same in {
        f"rubric {known.definition.name}": same_rubric,
        f"the judge {known.rater}": handle_key(known.rater) == handle_key(wanted.rater),
        f"the model {known.model or 'unnamed'}": known.model == wanted.model,
        f"the prompt {known.prompt_id or 'unnamed'}": known.prompt_id == wanted.prompt_id,
        "other settings": not asked_by_ledger or wanted.settings in (known.settings, known.asked),
        "another version of the rubric": not asked_by_ledger
        or known.definition == wanted.definition,
    }.items():
        if not same:
            raise Conflict(
                f"There is already a trial {spelt!r}, with {what}. To go on with it, run it as "
                "before. Otherwise give this one another name."
            )
    return known


def decide_trial_event(
    item: Item, command: Rate | RecordFailure, trial: TrialOpened
) -> TrialEvent | None:
    """The event that records a trial's rating or failure. None if it was imported before."""
    if not item.revisions:
        raise NotFound(f"There is no item {item.id!r}, and a trial adds none. Add it first.")
    if isinstance(command.revision, Content) and item.latest.content is None:
        command = replace(command, revision=None)
    revision, scorer = revision_seen(item, command), scorer_of(trial.definition)
    if isinstance(command, Rate) and command.rater_kind != "judge":
        raise InvalidInput("A trial takes only a judge's ratings.", "kind")
    return trial_event(item, revision, command, trial.trial, scorer, (TrialRated, TrialFailed))


def trial_event(
    item: Item,
    revision: Revision,
    command: Rate | RecordFailure,
    trial: str,
    scorer: Scorer,
    kinds: tuple[type[TrialRated], type[TrialFailed]],
) -> TrialEvent | None:
    """The rating or the failure, as one of these `kinds`. None if it was imported before."""
    event: TrialEvent
    if isinstance(command, RecordFailure):
        event = failure_of(kinds[1], item, replace(command, revision=revision.number), trial=trial)
    else:
        if command.round is not None:
            round_of(item, command.round)
        event = with_remarks(_scored(kinds[0], revision, command, trial, scorer), command)
    compared = ("trial", "run", "scores", "failure")
    is_duplicate = imported_before(
        item, command, type(event), lambda e: _only(e, compared) == _only(event, compared)
    )
    return None if is_duplicate else event


def _only(event: TrialEvent, names: Collection[str]) -> dict[str, Any]:
    return {name: value for name, value in event if name in names}


def _scored(
    kind: type[TrialRated], revision: Revision, command: Rate, trial: str, scorer: Scorer
) -> TrialRated:
    if not command.scores:
        raise InvalidInput("A rating needs at least one score, as DIMENSION=VALUE.", "scores")
    scores = scorer.read(command.scores)
    return kind(
        revision=revision.number,
        trial=trial,
        rater=command.rater,
        scores=scores,
        verdict=scorer.assess(scores, has_plan=revision.has_plan).verdict,
        aspects=statuses_of(command, scorer, revision.content),
    )


def check_fits(trial: TrialOpened, candidate: Scorer) -> None:
    """Refuse a trial whose scores could not have been given under the candidate rubric."""
    trial_scales = scorer_of(trial.definition).scales
    for name, scale in candidate.scales.items():
        if name not in trial_scales or not scale.accepts_scores_of(
            trial_scales[name], widening=True
        ):
            how = f"has {name} on another scale" if name in trial_scales else f"did not rate {name}"
            raise Refused(f"The trial {trial.trial!r} does not fit this rubric: it {how}.")


def rating_from_trial(
    judge: str, revision: Revision, trial: TrialOpened, version: int
) -> JudgeRuled | None:
    """The trial's rating, as if the judge had given it under that version of the rubric."""
    record, scorer = revision.trials.get(trial.trial), revision.versions[version - 1]
    if judge not in revision.raters or not record or not isinstance(record.event, TrialRated):
        return None
    rating = record.event
    return JudgeRuled(
        revision=revision.number,
        rubric_version=version,
        rater=judge,
        scores=scorer.carried_over(rating.scores, scorer_of(trial.definition)),
        stated_verdict=rating.stated_verdict,
        stated_composite=rating.stated_composite,
        details=rating.details,
        aspects=rating.aspects,
    )
