"""A candidate version of a rubric: completing it, trying it on history, and who may adopt it."""

from dataclasses import dataclass
from functools import partial
from typing import Any

from verdict_ledger.adapters.files.rubrics import builtin_rubrics
from verdict_ledger.core.progress import Progress
from verdict_ledger.core.view import LedgerView
from verdict_ledger.domain.errors import Refused
from verdict_ledger.domain.governance import Governance
from verdict_ledger.domain.handles import spelling_among
from verdict_ledger.domain.judges.trials import check_fits, trial_named
from verdict_ledger.domain.rubrics import adoption
from verdict_ledger.domain.rubrics.adoption import (
    Adopt,
    InUse,
    changes_nothing,
    check_replacing,
    check_topic,
)
from verdict_ledger.domain.rubrics.model import Rubric
from verdict_ledger.domain.rubrics.parsing import inherit
from verdict_ledger.domain.rubrics.scoring import scorer_of, widens
from verdict_ledger.domain.rubrics.stages import check_stage
from verdict_ledger.domain.senate.choices import refusal
from verdict_ledger.domain.senate.commands import OpenCase, Propose
from verdict_ledger.domain.senate.decide import SenateFacts, check_not_pending, decide
from verdict_ledger.projections.agreement.table import any_scores
from verdict_ledger.projections.cards.queries import any_decided, versions_in_use
from verdict_ledger.projections.cards.tags import known_tags
from verdict_ledger.projections.judges.subject import judge_replaced_by
from verdict_ledger.projections.replay.proposed import as_proposed
from verdict_ledger.projections.replay.replay_groups import TrialStandIn
from verdict_ledger.projections.replay.report import Replay, Replayer


def completed(now: LedgerView, candidate: Rubric) -> Rubric:
    """The candidate with what it inherits from the version before it."""
    versions = now.governance.rubrics.get(candidate.name)
    earlier = versions[-1].rubric if versions else builtin_rubrics().get(candidate.name)
    return inherit(candidate, earlier) if earlier else candidate


def in_use(now: LedgerView, rubric: str) -> InUse:
    # A legacy verdict has no scores, and shows only in its card.
    rated = any_scores(now.store, rubric) or any_decided(now.store, rubric)
    return InUse(rated, versions_in_use(now.store, rubric), known_tags(now.store, rubric))


def replay(
    now: LedgerView, candidate: Rubric, progress: Progress | None = None, trial: str | None = None
) -> Replay:
    with_candidate = Governance()
    check_stage(candidate, now.governance)
    earlier = now.versions(candidate.name)
    scorer = scorer_of(candidate, widening=widens(candidate, earlier))
    versions = with_candidate.rubrics[candidate.name] = [*earlier, scorer]
    stand_in = None
    if trial is not None:
        tried = trial_named(now.trials, trial, candidate.name).event
        check_fits(tried, versions[-1])
        if not (judge := judge_replaced_by(now.store, tried)):
            raise Refused(
                f"The trial {tried.trial!r} does not fit: no one judge is there for it to replace."
            )
        stand_in = TrialStandIn(tried, judge)
    replayer = Replayer(versions, stand_in, now.tracer.excluded_sources(versions[-1].rubric.name))
    replayer.go_through(now.store, lambda streams: now.items(streams, with_candidate), progress)
    return replayer.result(now.catalogue(), now.certificates, now.position)


def amendment(
    now: LedgerView,
    candidate: Rubric,
    *,
    from_now: bool,
    trial: str | None = None,
    replacing: int | None = None,
    progress: Progress | None = None,
) -> tuple[Rubric, dict[str, Any]]:
    """The rubric for a motion to amend, and its replay as the voters are shown it."""
    rubric = completed(now, candidate)
    check_amendment(now, Adopt(rubric, "", from_now, replacing), in_use(now, rubric.name))
    return rubric, as_proposed(replay(now, rubric, progress, trial))


def check_amendment(now: LedgerView, command: Adopt, use: InUse) -> None:
    if changes_nothing(now.governance, command, use):
        raise Refused(f"This is the version of {command.rubric.name} that is already in force.")
    check_replacing(now.governance, command)
    check_topic(command.rubric, use.tags)


@dataclass(frozen=True, slots=True)
class RubricChoices:
    """The ways in which a candidate rubric could come into force.

    Each way is None if it is allowed, and otherwise a sentence that says why it is not.

    - `in_force`: Whether this very rubric is in force already.
    - `older_items`: Whether some items are still under an earlier version.
    - `barred`: A reason that rules out every way.
    - `adopt`: Adopting it directly.
    - `new_case`: Proposing it to the Senate in a new case.
    - `cases`: Proposing it in each open case, by the case's id.
    """

    in_force: bool
    older_items: bool
    barred: str | None
    adopt: str | None
    new_case: str | None
    cases: dict[str, str | None]


def rubric_choices(now: LedgerView, rubric: Rubric, by: str) -> RubricChoices:
    check_stage(rubric, now.governance)
    senate, versions = now.senate, now.versions(rubric.name)
    command, use = Adopt(rubric, ""), in_use(now, rubric.name)
    facts = SenateFacts(now.alerts if senate.open_cases else [], now.governance.suspended)
    member = spelling_among(by, senate.members)
    return RubricChoices(
        in_force=versions[-1].is_of(rubric),
        older_items=use.any_older_than(len(versions)),
        barred=refusal(lambda: check_amendment(now, command, use)),
        adopt=refusal(lambda: adoption.decide(now.governance, command, senate, use)),
        new_case=refusal(lambda: decide(senate, OpenCase(), facts))
        or refusal(lambda: check_not_pending(senate, rubric))
        or (None if member else f"{by} is not a member of the Senate, so cannot propose."),
        cases={
            case.id: refusal(
                partial(decide, senate, Propose(case.id, member or by, "amend"), facts)
            )
            for case in senate.open_cases
        },
    )
