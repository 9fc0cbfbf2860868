"""The answers to `validate` and `estimate`."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, get_args

from verdict_ledger.domain.agreement.cautions import Caution
from verdict_ledger.domain.errors import NotFound, Refused, suggestion
from verdict_ledger.domain.items.tags import Scope
from verdict_ledger.domain.judges import accuracy
from verdict_ledger.domain.judges.events import Basis, Interval, Strata, Version
from verdict_ledger.domain.judges.gates import Gate, Obstacle, gate, too_little
from verdict_ledger.domain.text import clean_id, listed
from verdict_ledger.projections.judges.cautions import JudgeEvidence, cautions
from verdict_ledger.projections.judges.frame import strata_of


@dataclass(frozen=True, slots=True)
class Measured:
    """The fields that `Validation` and `Estimate` share. `Validation` explains them."""

    rubric: str
    judge: str
    trial: str | None
    model: str | None
    version: Version
    basis: Basis
    round: str | None
    where: Scope
    frame: int
    items: int
    undecided: int
    failures: int
    withdrawn: int
    unjudged: int
    beyond: int
    confidence: float
    strata: Strata
    too_little_data: bool
    cautions: list[Caution]
    gates: list[Gate]
    as_of: int


@dataclass(frozen=True, slots=True)
class Validation(Measured):
    """How often one version of a judge disagrees with people.

    - `sensitivity`: Of the items that people approve, the share that the judge approves. `missed`
      has the ids of those that it rejected.
    - `specificity`: Of the items that people reject, the share that the judge rejects.
      `wrongly_approved` has the ids of those that it approved.
    - `basis`: How the labelled items were picked: `all`, `random` or `convenience`.
    - `frame`: How many items the figures are about.
    - `items`: How many of those people were given. `undecided` ones are tied or unfinished.
    - `failures`: Items in the frame on which the call to the judge failed.
    - `withdrawn`: Items whose verdict people checked, and which was then retracted, withdrawn,
      changed or left behind by a revision.
    - `unjudged`: Chosen items that this version was never asked about.
    - `beyond`: All chosen items outside the frame: the unjudged ones, and any that were added,
      revised or tagged after the round was drawn.
    - `confidence`: The level of the intervals: 0.95, or 0.99 for a later sample of this version.
    - `too_little_data`: True if people have decided fewer than ten items. No gate passes then.
    """

    sensitivity: Interval
    specificity: Interval
    missed: list[str]
    wrongly_approved: list[str]


@dataclass(frozen=True, slots=True)
class GroupRate:
    """The estimate for the items that have one value of a tag.

    - `group`: The tag's value, or None for the items without the tag.
    - `judged`, `rate`: The share that the judge approved, and the share that people would.
    - `difference`: This group's rate minus that of the group `against`.
    - `frame`, `items`: How many items the group has, and how many of them people were given.
    """

    group: str | None
    judged: float | None
    rate: Interval
    difference: Interval | None
    frame: int
    items: int
    too_little_data: bool


@dataclass(frozen=True, slots=True)
class Estimate(Measured):
    """The share of items that people would approve. `Validation` explains the other fields.

    - `judged`: The share that the judge approved.
    - `rate`: The share that people would approve, if they rated the whole frame.
    - `groups`: The same figures for each value of the tag `group_by`.
    - `opinion`: Only when the gate is on the judge's own verdicts. It is the judge's share of
      approvals on all the chosen items as they are now, with Wilson's interval.
    """

    judged: float | None
    rate: Interval
    group_by: str | None
    against: str | None
    groups: list[GroupRate]
    opinion: Interval | None = None


def validate(evidence: JudgeEvidence, minimums: Mapping[str, float | None]) -> Validation:
    _check_not_empty(evidence)
    framer, strata, basis, z = evidence.framer, evidence.strata, evidence.frame.basis, evidence.z
    # Error rates describe the judge, so they carry over to later items while those look alike.
    obstacle = _first_obstacle(
        beyond=not strata.rated, moved=evidence.has_moved, outdated=evidence.outdated
    )
    measures = {
        "sensitivity": partial(accuracy.sensitivity, whole=basis == "all"),
        "specificity": partial(accuracy.specificity, whole=basis == "all"),
    }
    gates = [
        gate(name, minimum, measures[name], strata, basis, z, obstacle)
        for name, minimum in minimums.items()
        if minimum is not None
    ]
    return Validation(
        **_shared_fields(evidence, gates),
        sensitivity=measures["sensitivity"](strata, z),
        specificity=measures["specificity"](strata, z),
        missed=framer.items("rejected", "approved"),
        wrongly_approved=framer.items("approved", "rejected"),
    )


def estimate(evidence: JudgeEvidence, against: str | None, minimum: float | None) -> Estimate:
    _check_not_empty(evidence)
    frame, strata, rate, z = evidence.frame, evidence.strata, accuracy.corrected_rate, evidence.z
    order = sorted(frame.groups, key=lambda value: (value is None, value))
    groups = {value: strata_of(frame.groups[value]) for value in order}
    if against is not None and (against := clean_id(against, "against")) not in groups:
        values = [value for value in groups if value]
        raise NotFound(
            f"None of these items has {frame.group_by}={against}.{suggestion(against, values)} "
            f"Its values: {listed(values[:30]) or 'none'}."
        )
    base = None if against is None else groups[against]
    # A rate describes the items, so it says nothing of any that are beyond its frame.
    obstacle = _first_obstacle(
        beyond=evidence.beyond.items, changed=frame.changed, outdated=evidence.outdated
    )
    gates = (
        [] if minimum is None else [gate("rate", minimum, rate, strata, frame.basis, z, obstacle)]
    )
    return Estimate(
        **_shared_fields(evidence, gates),
        judged=_judged(strata),
        rate=rate(strata, z),
        group_by=frame.group_by,
        against=against,
        groups=[
            GroupRate(
                value,
                _judged(group),
                rate(group, z),
                accuracy.difference(group, base, z) if base and value != against else None,
                sum(stratum.items for stratum in group.each),
                sum(stratum.labelled for stratum in group.each),
                too_little(group),
            )
            for value, group in groups.items()
        ],
    )


def _first_obstacle(**obstacles: object) -> Obstacle | None:
    return next((name for name in get_args(Obstacle) if obstacles.get(name)), None)


def _judged(strata: Strata) -> float | None:
    return strata.approved.items / strata.rated if strata.rated else None


def _check_not_empty(evidence: JudgeEvidence) -> None:
    """Refuse if there is nothing to measure. Items that all came after the sample are allowed."""
    if not (evidence.strata.rated or (evidence.framer.random and evidence.beyond.items)):
        trial, judge = evidence.framer.subject.trial, evidence.framer.subject.judge
        who = f"the trial {trial}" if trial else f"the latest version of {judge}"
        raise Refused(
            f"There is nothing to measure: {who} has given no verdict on the chosen items."
        )


def _shared_fields(evidence: JudgeEvidence, gates: list[Gate]) -> dict[str, Any]:
    """The fields of `Measured`."""
    framer, frame, strata = evidence.framer, evidence.frame, evidence.strata
    subject, drawn = framer.subject, framer.round
    return {
        "rubric": subject.rubric,
        "judge": subject.judge,
        "trial": subject.trial,
        "model": subject.version.model,
        "version": subject.version,
        "basis": frame.basis,
        "round": drawn.round if drawn else None,
        "where": framer.scope,
        "frame": sum(s.items for s in strata.each),
        "items": sum(s.labelled for s in strata.each),
        "undecided": sum(s.undecided for s in strata.each),
        "failures": strata.failed.items - frame.withdrawn,
        "withdrawn": frame.withdrawn,
        "unjudged": evidence.unjudged,
        "beyond": evidence.beyond.items,
        "confidence": 0.99 if evidence.later_sample else 0.95,
        "strata": strata,
        "too_little_data": too_little(strata),
        "cautions": [Caution(*each) for each in cautions(evidence)],
        "gates": gates,
        "as_of": evidence.as_of,
    }
