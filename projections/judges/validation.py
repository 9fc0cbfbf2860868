"""The answers to `validate` and `estimate`."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from verdict_ledger.domain.agreement.cautions import LEAST_TO_CHECK
from verdict_ledger.domain.errors import NotFound, Refused, suggestion
from verdict_ledger.domain.judges import accuracy
from verdict_ledger.domain.judges.events import Basis, Interval, Strata, Version
from verdict_ledger.domain.judges.gates import Gate, gate, too_little
from verdict_ledger.domain.remedies import Job, Option, remedy
from verdict_ledger.domain.text import clean_id, counted, listed
from verdict_ledger.projections.judges.frame import Frame, Framer, strata_of


@dataclass(frozen=True, slots=True)
class Setting:
    """What else in the ledger bears on a figure."""

    as_of: int
    # How many items the question chose, whether or not this version was asked about them.
    chosen: int
    # The random rounds that the question could have named.
    samples: list[str]
    # A sample that was balanced on other verdicts, if this version has rated only its items.
    kept_to: str | None


@dataclass(frozen=True, slots=True)
class Reservation:
    code: str
    text: str


@dataclass(frozen=True, slots=True)
class Measured:
    rubric: str
    judge: str
    trial: str | None
    model: str | None
    version: Version
    basis: Basis
    round: str | None
    where: dict[str, str]
    # How many items the figures are about, how many of those people were given, and how many of
    # theirs are tied or unfinished.
    frame: int
    items: int
    undecided: int
    # Items of the frame on which the judge's call failed.
    failures: int
    # Chosen items that are outside the frame, since this version was never asked about them.
    unjudged: int
    strata: Strata
    too_little_data: bool
    cautions: list[Reservation]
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
    judged: float
    rate: Interval
    group_by: str | None
    against: str | None
    groups: list[GroupRate]


def validate(
    framer: Framer, frame: Frame, setting: Setting, minimums: Mapping[str, float | None]
) -> Validation:
    strata, whole = _strata(framer, frame), frame.basis == "all"
    measures = {
        "sensitivity": partial(accuracy.sensitivity, whole=whole),
        "specificity": partial(accuracy.specificity, whole=whole),
    }
    gates = [
        gate(name, least, measures[name], strata, frame.basis)
        for name, least in minimums.items()
        if least is not None
    ]
    return Validation(
        **_measured(framer, frame, setting, gates),
        sensitivity=measures["sensitivity"](strata),
        specificity=measures["specificity"](strata),
        missed=framer.items("rejected", "approved"),
        wrongly_approved=framer.items("approved", "rejected"),
    )


def estimate(
    framer: Framer,
    frame: Frame,
    setting: Setting,
    group_by: str | None,
    against: str | None,
    least: float | None,
) -> Estimate:
    strata, rate = _strata(framer, frame), accuracy.corrected_rate
    order = sorted(frame.groups, key=lambda value: (value is None, value))
    groups = {value: strata_of(frame.groups[value]) for value in order}
    if against is not None and (against := clean_id(against, "against")) not in groups:
        values = [value for value in groups if value]
        raise NotFound(
            f"No item in the frame has {group_by}={against}.{suggestion(against, values)} "
            f"Its values: {listed(values[:30]) or 'none'}."
        )
    base = None if against is None else groups[against]
    gates = [] if least is None else [gate("rate", least, rate, strata, frame.basis)]
    return Estimate(
        **_measured(framer, frame, setting, gates),
        judged=strata.approved.items / strata.rated,
        rate=rate(strata),
        group_by=group_by,
        against=against,
        groups=[
            GroupRate(
                value,
                own.approved.items / own.rated if own.rated else None,
                rate(own),
                accuracy.difference(rate(own), rate(base)) if base and value != against else None,
                sum(stratum.items for stratum in own.each),
                sum(stratum.labelled for stratum in own.each),
                too_little(own),
            )
            for value, own in groups.items()
        ],
    )


def _strata(framer: Framer, frame: Frame) -> Strata:
    if not (strata := strata_of(frame.whole)).rated:
        subject = framer.subject
        who = (
            f"the trial {subject.trial}"
            if subject.trial
            else f"the latest version of {subject.judge}"
        )
        raise Refused(
            f"The frame is empty: {who} has given no verdict on the items that were chosen."
        )
    return strata


def _measured(framer: Framer, frame: Frame, setting: Setting, gates: list[Gate]) -> dict[str, Any]:
    subject, strata = framer.subject, strata_of(frame.whole)
    size, drawn = sum(s.items for s in strata.each), framer.round
    unjudged = max(0, setting.chosen - size)
    return {
        "rubric": subject.rubric,
        "judge": subject.judge,
        "trial": subject.trial,
        "model": subject.version.model,
        "version": subject.version,
        "basis": frame.basis,
        "round": drawn.round if drawn else None,
        "where": {**((drawn.where or {}) if drawn and framer.random else {}), **framer.where},
        "frame": size,
        "items": sum(s.labelled for s in strata.each),
        "undecided": sum(s.undecided for s in strata.each),
        "failures": strata.failed.items,
        "unjudged": unjudged,
        "strata": strata,
        "too_little_data": too_little(strata),
        "cautions": [
            Reservation(*each) for each in _cautions(framer, frame, strata, setting, unjudged)
        ],
        "gates": gates,
        "as_of": setting.as_of,
    }


def _cautions(
    framer: Framer, frame: Frame, strata: Strata, setting: Setting, unjudged: int
) -> Iterator[tuple[str, str]]:
    if too_little(strata):
        decided = counted(strata.decided, "item")
        yield (
            "too_little_data",
            f"Too little data: people have decided {decided}, and it takes {LEAST_TO_CHECK}.",
        )
    else:
        for answer, stratum in zip(("approvals", "rejections"), strata.each, strict=False):
            if stratum.items and not stratum.decided:
                yield (
                    "unsampled",
                    f"Too little data: people have decided none of the judge's {answer}.",
                )
    if frame.basis == "convenience":
        yield "convenience", _why_convenience(framer, setting)
    if undecided := sum(stratum.undecided for stratum in strata.each):
        yield (
            "undecided",
            f"Tied or unfinished: {counted(undecided, 'item')}. The bounds allow for any "
            "verdict on them.",
        )
    if strata.failed.items:
        yield (
            "failures",
            f"The judge failed on {counted(strata.failed.items, 'item')}. The bounds allow "
            "for any answer on them.",
        )
    if unjudged:
        yield (
            "unjudged",
            f"The figures leave out {counted(unjudged, 'item')} that this version has not rated.",
        )
    if frame.retracted:
        yield (
            "retracted",
            f"A person's scores were retracted on {counted(frame.retracted, 'item')}, and do "
            "not count. If that was for differing from the judge, the figures flatter it.",
        )
    if framer.round and framer.random and framer.round.named is not None:
        yield (
            "frame",
            "The round's frame was chosen by status or by ids. The figures hold only for it.",
        )


def _why_convenience(framer: Framer, setting: Setting) -> str:
    drawn, advice = (
        framer.round,
        remedy("Draw one with ", Job("round open", "NAME", Option("sample", "N")), "."),
    )
    if setting.kept_to or (drawn and drawn.balance):
        name = setting.kept_to or (drawn.round if drawn else "")
        cause = (
            f"The round {name} was balanced on another version's verdicts, so it is no random "
            "sample for this one."
        )
    elif drawn:
        cause = f"The round {drawn.round} is not a random sample."
    else:
        cause = "The items that people rated are not known to be a random sample."
        if setting.samples:
            advice = remedy("To use one, give ", Option("round", setting.samples[-1]), ".")
    return f"{cause} These figures may be far out, and pass no gate." + advice
