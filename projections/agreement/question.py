"""What is asked about agreement: which labels, whose, and on which items."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from verdict_ledger.domain.drift.observations import monitored
from verdict_ledger.domain.errors import InvalidInput, NotFound, suggestion
from verdict_ledger.domain.handles import handle_key
from verdict_ledger.domain.items.tags import Wanted
from verdict_ledger.domain.remedies import Option, remedy
from verdict_ledger.domain.research.coverage import ASPECTS
from verdict_ledger.domain.rubrics.model import VERDICT, Kind
from verdict_ledger.domain.rubrics.scoring import VERDICTS, Scorer
from verdict_ledger.projections.agreement.aspects import LABELS
from verdict_ledger.projections.engine.packing import in_set, with_tags
from verdict_ledger.projections.engine.store import Where

Basis = Literal["independent", "current", "first"]


@dataclass(frozen=True, slots=True)
class AgreementQuestion:
    """What to measure agreement on: which dimension, raters and items."""

    rubric: str
    dimension: str
    labels: Sequence[str]
    ordered: bool
    basis: Basis = "independent"
    raters: Collection[str] | None = None
    kind: Kind | None = None
    with_table: bool = True
    # The tags that items must have, spelt as they are stored.
    where: Wanted = field(default_factory=dict)
    group_by: str | None = None
    round: str | None = None
    unit: Literal["item", "aspect"] = "item"
    # The people whom the round names, each as `handle_key` spells them. Empty if it names none.
    round_people: frozenset[str] = frozenset()

    def in_round(self, name: str, people: Iterable[str]) -> "AgreementQuestion":
        """Narrow it to a round's items and people. Others may have rated those items too."""
        return replace(self, round=name, round_people=frozenset(map(handle_key, people)))

    @property
    def rows(self) -> Where:
        """The filter for the rows of its items."""
        rounds = in_set(self.round) if self.round else None
        return {"rubric": self.rubric, "tags": with_tags(self.where), "rounds": rounds}

    def includes(self, name: str, kind: Kind) -> bool:
        if self.kind not in (None, kind):
            return False
        if self.raters is not None:
            return name in self.raters
        return kind == "judge" or not self.round_people or handle_key(name) in self.round_people


def ask(
    scorer: Scorer,
    dimension: str | None,
    basis: Basis = "independent",
    raters: Collection[str] | None = None,
    kind: Kind | None = None,
    *,
    or_aspects: bool = False,
) -> AgreementQuestion:
    """A checked question about a dimension, which defaults to the verdict or the only one.

    With `or_aspects`, a coverage rubric's aspects may be asked about too.
    """
    name, has_verdict = scorer.rubric.name, bool(scorer.rubric.approve)
    known = list(scorer.series if has_verdict else scorer.scales)
    if or_aspects and scorer.rules.grades_answers and ASPECTS not in known:
        if dimension == ASPECTS:
            return AgreementQuestion(
                name, ASPECTS, LABELS, True, basis, raters, kind, unit="aspect"
            )
        known.append(ASPECTS)
    if dimension is None and len(scorer.scales) > 1 and not has_verdict:
        raise InvalidInput(
            f"Rubric {name!r} gives no verdict, so name a dimension: {', '.join(known)}."
            + remedy("Give ", Option("dimension", "NAME"), "."),
            "dimension",
        )
    if dimension is None:
        dimension = known[0]
    if dimension not in known:
        raise NotFound(
            f"Rubric {name!r} has no dimension {dimension!r}.{suggestion(dimension, known)} "
            f"Choose from: {', '.join(known)}."
        )
    if dimension == VERDICT:
        return AgreementQuestion(name, dimension, VERDICTS, False, basis, raters, kind)
    scale = scorer.scales[dimension]
    if not scale.categories:
        raise InvalidInput(
            f"Agreement on a number is measured on its bands, and {dimension} has none. "
            "Add `bands` in a new version of the rubric.",
            "dimension",
        )
    return AgreementQuestion(name, dimension, scale.categories, scale.ordered, basis, raters, kind)


def reported(scorer: Scorer) -> list[str]:
    """What a review reports agreement on: the verdict or, where there is none, each dimension."""
    return [VERDICT] if scorer.rubric.approve else list(monitored(scorer))
