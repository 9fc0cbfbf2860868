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
from verdict_ledger.projections.judges.cautions import Evidence, cautions
from verdict_ledger.projections.judges.frame import strata_of


@dataclass(frozen=True, slots=True)
class Measured:
    rubric: str
    judge: str
    trial: str | None
    model: str | None
    version: Version
    basis: Basis
    round: str | None
    where: Scope
    # How many items the figures are about, how many of those people were given, and how many of
    # theirs are tied or unfinished.
    frame: int
    items: int
    undecided: int
    # Items of the frame on which the judge's call failed.
    failures: int
    # And those whose verdict, once people had checked it, was retracted, changed or left behind.
    withdrawn: int
    # Chosen items that are outside the frame, since this version was never asked about them.
    unjudged: int
    # All chosen items that the figures are not about: those, and any that were added, revised or
    # tagged after the round was drawn.
    beyond: int
    # The level of the intervals: 0.95, or 0.99 for a later sample of this version.
    confidence: float
    strata: Strata
    too_little_data: bool
    cautions: list[Caution]
    gates: list[Gate]
    as_of: int


@dataclass(frozen=True, slots=True)
class Validation(Measured):
    sensitivity: Interval
    specificity: Interval
    # Ids that people approved and the judge rejected, and the reverse.
    missed: list[str]
    wrongly_approved: list[str]


@dataclass(frozen=True, slots=True)
class GroupRate:
    # The tag's value, or None for the items without it.
    group: str | None
    judged: float | None
    rate: Interval
    # Its rate less that of the group `against`.
    difference: Interval | None
    frame: int
    items: int
    too_little_data: bool


@dataclass(frozen=True, slots=True)
class Estimate(Measured):
    # The share that the judge approved, and the share that people would.
    judged: float | None
    rate: Interval
    group_by: str | None
    against: str | None
    groups: list[GroupRate]
    # With a gate on the judge's opinion: its share of all the chosen items, as they are now.
    opinion: Interval | None = None


def validate(evidence: Evidence, minimums: Mapping[str, float | None]) -> Validation:
    _check_not_empty(evidence)
    framer, strata, basis, z = evidence.framer, evidence.strata, evidence.frame.basis, evidence.z
    # Error rates describe the judge, so they carry over to later items while those look alike.
    obstacle = _first(beyond=not strata.rated, moved=evidence.has_moved, outdated=evidence.outdated)
    measures = {
        "sensitivity": partial(accuracy.sensitivity, whole=basis == "all"),
        "specificity": partial(accuracy.specificity, whole=basis == "all"),
    }
    gates = [
        gate(name, least, measures[name], strata, basis, z, obstacle)
        for name, least in minimums.items()
        if least is not None
    ]
    return Validation(
        **_measured(evidence, gates),
        sensitivity=measures["sensitivity"](strata, z),
        specificity=measures["specificity"](strata, z),
        missed=framer.items("rejected", "approved"),
        wrongly_approved=framer.items("approved", "rejected"),
    )


def estimate(evidence: Evidence, against: str | None, least: float | None) -> Estimate:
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
    obstacle = _first(
        beyond=evidence.beyond.items, changed=frame.changed, outdated=evidence.outdated
    )
    gates = [] if least is None else [gate("rate", least, rate, strata, frame.basis, z, obstacle)]
    return Estimate(
        **_measured(evidence, gates),
        judged=_judged(strata),
        rate=rate(strata, z),
        group_by=frame.group_by,
        against=against,
        groups=[
            GroupRate(
                value,
                _judged(own),
                rate(own, z),
                accuracy.difference(own, base, z) if base and value != against else None,
                sum(stratum.items for stratum in own.each),
                sum(stratum.labelled for stratum in own.each),
                too_little(own),
            )
            for value, own in groups.items()
        ],
    )


def _first(**obstacles: object) -> Obstacle | None:
    return next((name for name in get_args(Obstacle) if obstacles.get(name)), None)


def _judged(strata: Strata) -> float | None:
    return strata.approved.items / strata.rated if strata.rated else None


def _check_not_empty(evidence: Evidence) -> None:
    """Items that all came after the sample are no mistake. Their figures have too little data."""
    if not (evidence.strata.rated or (evidence.framer.random and evidence.beyond.items)):
        trial, judge = evidence.framer.subject.trial, evidence.framer.subject.judge
        who = f"the trial {trial}" if trial else f"the latest version of {judge}"
        raise Refused(
            f"There is nothing to measure: {who} has given no verdict on the chosen items."
        )


def _measured(evidence: Evidence, gates: list[Gate]) -> dict[str, Any]:
    """The fields that both answers have."""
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
