"""The lowest and highest composite that a rubric allows."""

from fractions import Fraction

from verdict_ledger.domain.exact import exact
from verdict_ledger.domain.rubrics.model import labels_in
from verdict_ledger.domain.rubrics.scoring import Scorer


def composite_range(scorer: Scorer) -> list[Fraction]:
    """The lowest and the highest composite, or an empty list if there are no weights."""
    terms = [_terms(scorer, name, weight) for name, weight in scorer.weights.items()]
    return [sum(map(end, terms), Fraction()) for end in (min, max)] if terms else []


def best_composite(scorer: Scorer) -> Fraction:
    """The highest composite of any scores that meet the approval rule's other clauses."""
    # An answer with no plan is weighed without the plan's dimensions.
    waivers = (frozenset[str](), scorer.rules.waivable(scorer.scales))
    return max(
        sum((max(_terms(scorer, *each, passing=True)) for each in weights.items()), Fraction())
        for weights in map(scorer.weights_without, waivers)
    )


def _terms(scorer: Scorer, name: str, weight: Fraction, *, passing: bool = False) -> list[Fraction]:
    """What a dimension can add to the composite. For a number, only the ends are given."""
    scale, spec = scorer.scales[name], scorer.scales[name].dimension
    scores = scale.labels or [spec.min or 0, spec.max or 0]
    if passing and name in scorer.rubric.approve:
        scores = [*scores, *labels_in(scorer.rubric.approve[name])]
        scores = [score for score in scores if scorer.check(name, {name: score}, None).holds]
    return [scale.worth(score) * weight / exact(spec.divisor) for score in scores]
