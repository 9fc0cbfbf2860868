"""The answer to `compare`."""

import re
from collections import defaultdict
from dataclasses import dataclass

from verdict_ledger.domain.agreement.cautions import LEAST_TO_CHECK, Caution
from verdict_ledger.domain.judges.events import Interval
from verdict_ledger.domain.judges.gates import Gate, Obstacle, gate_on
from verdict_ledger.domain.releases.differences import (
    AnswerVerdict,
    Rates,
    paired,
    shares,
    with_unknown_verdicts,
)
from verdict_ledger.domain.releases.outputs import by_the_judge
from verdict_ledger.projections.releases.cautions import cautions
from verdict_ledger.projections.releases.sides import ComparedSystem, ComparisonRequest, Pairing


@dataclass(frozen=True, slots=True)
class PairedItems:
    """The ids of each system's items for one input."""

    old: list[str]
    new: list[str]


@dataclass(frozen=True, slots=True)
class Comparison:
    """Whether the system `new` is approved more often than `old`, on the same inputs.

    - `judge`: None if the rubric has no judge.
    - `inputs`: How many inputs both answered. Under ten, `too_little_data` is true.
    - `unpaired`: How many items were left out because the other system lacks their input.
    - `judged`: The rates by the judge's verdicts. None if there is no judge.
    - `corrected`: The rates that people would give. None without their labels.
    - `better`, `worse`: The inputs on which the judge approves more, or less, of `new`. With no
      judge, people's labels decide. `answers` has the items for each of those inputs.
    - `same_version`: Whether one version of the judge gave every verdict.
    - `certified`: Whether a valid certificate covers every verdict.
    - `sides`: The counts for the old system, and then for the new one.
    """

    rubric: str
    old: str
    new: str
    judge: str | None
    inputs: int
    unpaired: int
    judged: Rates | None
    corrected: Rates | None
    better: list[str]
    worse: list[str]
    answers: dict[str, PairedItems]
    same_version: bool
    certified: bool
    sides: list[ComparedSystem]
    too_little_data: bool
    cautions: list[Caution]
    gates: list[Gate]
    as_of: int

    @property
    def too_few_labels(self) -> bool:
        return self.too_little_data or _too_few_labels(self.sides)


def compare(
    request: ComparisonRequest,
    pairing: Pairing,
    sides: list[ComparedSystem],
    uncovered: Caution | None,
) -> Comparison:
    verdicts = [by_the_judge(outputs) for outputs in pairing.outputs]
    labels = [marks for _, _, marks in pairing.labels]
    judged = paired(*verdicts) if request.judge else None
    corrected = paired(*labels) if all(labels) else None
    if corrected and not all(side.labels for side in sides):
        # With no label at all, a system's rate would be the formula's guess of one half.
        bounds = corrected.difference
        corrected = Rates(None, None, Interval(low=bounds.low, high=bounds.high))
    all_labelled = all(side.basis == "all" for side in sides)
    changes = _changes(*verdicts) if request.judge else _changes(*labels) if all_labelled else {}
    same_version, too_little = len(pairing.version_ids) <= 1, pairing.inputs < LEAST_TO_CHECK
    all_cautions = [*cautions(request, pairing, sides), *filter(None, [uncovered] * request.judged)]
    obstacle: Obstacle | None = None if corrected or too_little else "convenience"
    if request.judged:
        obstacle = "versions" if not same_version else "uncertified" if uncovered else None
    too_little_for_gate = too_little or (not request.judged and _too_few_labels(sides))
    rates, marks = (judged, verdicts) if request.judged else (corrected, labels)
    gates = _gates(request, pairing, rates, marks, too_little_for_gate, obstacle)
    return Comparison(
        request.rubric,
        sides[0].system,
        sides[1].system,
        judge=request.judge,
        inputs=pairing.inputs,
        unpaired=sum(side.unpaired for side in sides),
        judged=judged,
        corrected=corrected,
        better=[name for name in changes if changes[name] > 0],
        worse=[name for name in changes if changes[name] < 0],
        answers=_answers(pairing, changes),
        same_version=same_version,
        certified=bool(pairing.version_ids) and not uncovered,
        sides=sides,
        too_little_data=too_little,
        cautions=all_cautions,
        gates=gates,
        as_of=request.as_of,
    )


def _gates(
    request: ComparisonRequest,
    pairing: Pairing,
    rates: Rates | None,
    marks: list[list[AnswerVerdict]],
    too_little_for_gate: bool,
    obstacle: Obstacle | None,
) -> list[Gate]:
    if (minimum := request.min_difference) is None:
        return []
    figure = "judged" if request.judged else "corrected"
    gate = gate_on(
        figure, minimum, rates.difference if rates else None, too_little_for_gate, obstacle
    )
    # A night that was cut short must not pass on the inputs that it reached.
    if gate.result == "passed" and (unmatched := {*pairing.missing, *pairing.reworded}):
        at_worst = paired(*(with_unknown_verdicts(side, unmatched) for side in marks)).difference
        if gate_on(figure, minimum, at_worst, too_little_for_gate, None).result != "passed":
            return [Gate(figure, minimum, "unsettled", obstacle="unpaired")]
    return [gate]


def _too_few_labels(sides: list[ComparedSystem]) -> bool:
    return sum(side.labels for side in sides) < LEAST_TO_CHECK


def _changes(old: list[AnswerVerdict], new: list[AnswerVerdict]) -> dict[str, float]:
    """The change in the share of approvals, for each input that has one."""
    before, after = shares(old, None)[0], shares(new, None)[0]
    names = sorted(before, key=_in_counting_order)
    return {name: d for name in names if (d := after.get(name, before[name]) - before[name])}


def _in_counting_order(name: str) -> list[str | int]:
    """So that q2 comes before q10."""
    return [int(part) if at % 2 else part for at, part in enumerate(re.split(r"([0-9]+)", name))]


def _answers(pairing: Pairing, changes: dict[str, float]) -> dict[str, PairedItems]:
    old, new = (defaultdict[str | None, list[str]](list) for _ in range(2))
    for items, outputs in zip((old, new), pairing.outputs, strict=True):
        for output in outputs:
            items[output.input].append(output.item)
    return {name: PairedItems(old[name], new[name]) for name in changes}
