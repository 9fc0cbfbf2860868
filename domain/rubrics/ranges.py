"""The lowest and highest composite that a rubric allows."""

from fractions import Fraction

from verdict_ledger.domain.exact import exact
from verdict_ledger.domain.rubrics.scoring import Scorer


def composite_range(scorer: Scorer) -> list[Fraction]:
    ends = []
    for name, weight in scorer.weights.items():
        scale, spec = scorer.scales[name], scorer.scales[name].dimension
        scores = scale.labels or [spec.min or 0, spec.max or 0]
        terms = [scale.worth(score) * weight / exact(spec.divisor) for score in scores]
        ends.append((min(terms), max(terms)))
    return [sum(side, Fraction()) for side in zip(*ends, strict=True)]
