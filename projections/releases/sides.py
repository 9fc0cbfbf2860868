"""The two systems of a comparison: which of their items pair, and what is known of each side."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from verdict_ledger.domain.judges.events import Basis, Version
from verdict_ledger.domain.releases.differences import AnswerVerdict
from verdict_ledger.domain.releases.outputs import (
    Output,
    Samples,
    best_sample,
    by_people,
    is_all_labelled,
)


@dataclass(frozen=True, slots=True)
class ComparedSystem:
    """One of the two systems in a comparison. Apart from `unpaired`, it counts paired items.

    - `unpaired`: Its items that have no `input` tag, or an input that the other system lacks.
    - `failures`, `unjudged`: Items on which the judge's call failed, and items that the judge was
      never asked about.
    - `versions`: The versions of the judge that gave its verdicts, the commonest first.
    - `basis`: `all` if people labelled every item, `random` if they labelled the sample `round`,
      and otherwise `convenience`.
    - `labels`, `undecided`: How many labels the corrected rate rests on, and how many more it needs
      people to decide.
    - `samples`: The random rounds that drew any of its items, oldest first.
    """

    system: str
    items: int
    unpaired: int
    failures: int
    unjudged: int
    versions: list[Version]
    basis: Basis
    round: str | None
    labels: int
    undecided: int
    samples: list[str]


@dataclass(frozen=True, slots=True)
class ComparisonRequest:
    rubric: str
    judge: str | None
    # The rounds that were named.
    rounds: list[str]
    min_difference: float | None
    # Whether the gate is on the judge's opinion.
    judged: bool
    as_of: int


class Pairing:
    """The outputs of the old system and the new, on the inputs that both answered."""

    def __init__(self, systems: dict[str, list[Output]], samples: Samples) -> None:
        self._systems, self._samples = systems, samples
        old, new = ({output.input for output in outputs} for outputs in systems.values())
        shared = (old & new) - {None}
        self.inputs = len(shared)
        self.outputs = [
            [output for output in outputs if output.input in shared] for outputs in systems.values()
        ]
        self.both = [output for outputs in self.outputs for output in outputs]
        # Inputs that only the old system answered, and those whose query is not the same in both.
        self.missing = sorted(name for name in old - new if name)
        before, after = map(_questions, self.outputs)
        self.reworded = [n for n in before if n in after and before[n].isdisjoint(after[n])]
        self.version_ids = {output.rating.version for output in self.both if output.rating}

    @cached_property
    def labels(self) -> list[tuple[Basis, str | None, list[AnswerVerdict]]]:
        """For each system: the basis of people's labels, their round, and the labels."""
        labels: list[tuple[Basis, str | None, list[AnswerVerdict]]] = []
        for outputs in self.outputs:
            if is_all_labelled(outputs):
                labels.append(("all", None, by_people(outputs, None)))
            elif sample := best_sample(outputs, self._samples):
                labels.append(("random", sample, by_people(outputs, sample)))
            else:
                labels.append(("convenience", None, []))
        return labels

    def sides(
        self, random_rounds: Sequence[str], version_behind: Callable[[Output], Version]
    ) -> list[ComparedSystem]:
        sides = []
        for system, outputs, (basis, sample, marks) in zip(
            self._systems, self.outputs, self.labels, strict=True
        ):
            needed = [mark.approved for mark in marks if mark.drawn or mark.stratum is None]
            counts = Counter(output.rating.version for output in outputs if output.rating)
            example = {output.rating.version: output for output in outputs if output.rating}
            rounds = {name for output in outputs for name in output.rounds}
            side = ComparedSystem(
                system,
                len(outputs),
                unpaired=len(self._systems[system]) - len(outputs),
                failures=sum(output.failed for output in outputs),
                unjudged=sum(not (output.verdict or output.failed) for output in outputs),
                versions=[version_behind(example[version]) for version, _ in counts.most_common()],
                basis=basis,
                round=sample,
                labels=len(needed) - needed.count(None),
                undecided=needed.count(None),
                samples=[name for name in random_rounds if name in rounds],
            )
            sides.append(side)
        return sides


def _questions(outputs: list[Output]) -> dict[str, set[int]]:
    """The hashes of the queries that each input was asked with."""
    questions: dict[str, set[int]] = {}
    for output in outputs:
        if output.input and output.question is not None:
            questions.setdefault(output.input, set()).add(output.question)
    return questions
