"""What a rubric makes of one set of raw scores: the composite, the clauses and the verdict."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

from verdict_ledger.domain.errors import InvalidInput, quoted, suggestion
from verdict_ledger.domain.exact import exact, show, total
from verdict_ledger.domain.research.coverage import rules_for
from verdict_ledger.domain.rubrics import codes
from verdict_ledger.domain.rubrics.model import (
    COMPOSITE,
    VERDICT,
    Label,
    Rubric,
    Scores,
    Verdict,
    labels_in,
)
from verdict_ledger.domain.rubrics.scales import Scale

VERDICTS: tuple[Verdict, Verdict] = ("rejected", "approved")


@dataclass(frozen=True, slots=True)
class Term:
    """One dimension's part of a composite: `product` is `worth` / `divisor` × `weight`."""

    dimension: str
    score: Label
    worth: Fraction
    divisor: Fraction
    weight: Fraction
    product: Fraction


@dataclass(frozen=True, slots=True)
class Check:
    """One clause of the approval rule, applied to one set of scores."""

    clause: str
    value: Label | Fraction
    required: Label | list[Label]
    holds: bool
    margin: Fraction | None


@dataclass(frozen=True, slots=True, eq=False)
class Assessment:
    """What a rubric makes of one set of scores. `missing` are those needed for a verdict."""

    scores: Scores
    missing: tuple[str, ...]
    complete: bool
    terms: tuple[Term, ...]
    composite: Fraction | None
    checks: tuple[Check, ...]
    verdict: Verdict | None
    # The category on the verdict, then on each dimension. Only `codes` knows how they are packed.
    code: str
    footprint: codes.Footprint
    # How many of the scores the code holds.
    coded: int


class Scorer:
    """A rubric made ready to score. Equal scores share one cached assessment."""

    def __init__(self, rubric: Rubric, widening: bool = False) -> None:
        """With `widening`, earlier scores carry over to a nominal scale that has gained labels."""
        self.rubric, self.widening = rubric, widening
        self.policy = rubric.policy
        self.scales = {name: Scale(name, spec) for name, spec in rubric.dimensions.items()}
        self.series = (VERDICT, *self.scales)
        self.has_numbers = any(scale.is_number for scale in self.scales.values())
        self.conditions = {name: spec.when for name, spec in rubric.dimensions.items() if spec.when}
        self.rules = rules_for(rubric)
        self.weights = {
            name: exact(spec.weight) for name, spec in rubric.dimensions.items() if spec.weight
        }
        minimum = rubric.approve.get(COMPOSITE)
        self.threshold = exact(minimum) if isinstance(minimum, int | float) else None
        self.borderline = [exact(bound) for bound in self.policy.borderline or ()]
        self._footprints = codes.Footprints(self.scales.values(), self.is_gap)
        self._cached = lru_cache(maxsize=20_000)(self._assess)
        self._cached_term = lru_cache(maxsize=2_000)(self._term)
        self._cached_rule = lru_cache(maxsize=2_000)(self._rule)
        self._cached_check = lru_cache(maxsize=2_000, typed=True)(self._check_score)
        self.show = lru_cache(maxsize=2_000)(self._show)

    def read(self, raw: Mapping[str, object]) -> Scores:
        """Scores as they are stored, from scores as they were typed."""
        try:
            return {name: self.scales[name].read(value) for name, value in raw.items()}
        except KeyError as error:
            name = str(error.args[0])
            raise InvalidInput(
                f"Rubric {self.rubric.name!r} has no dimension {quoted(name)}."
                f"{suggestion(name, self.scales)} Its dimensions: {', '.join(self.scales)}.",
                name,
            ) from None

    def assess(self, scores: Scores, *, has_plan: bool = False) -> Assessment:
        return self._cached(has_plan, *map(scores.get, self.scales))

    def scores_of(self, code: str) -> Scores:
        """The scores behind an assessment's code, on scales that are not numbers."""
        given = zip(self.scales.items(), codes.unpack(code)[1:], strict=True)
        return {name: scale.labels[at] for (name, scale), at in given if at is not None}

    def is_of(self, rubric: Rubric) -> bool:
        """Whether this scorer is for exactly that rubric.

        Equality is not enough: the labels 1 and 1.0 are equal in Python, but give other scales.
        """
        return self.rubric == rubric and all(
            scale.identity == Scale(name, rubric.dimensions[name]).identity
            for name, scale in self.scales.items()
        )

    def carried_over(self, scores: Scores, given_under: "Scorer") -> Scores:
        """Those of another version's scores that are on the same scale here."""
        kept: Scores = {}
        for name, score in scores.items():
            old, new = given_under.scales[name], self.scales.get(name)
            if new and score == old.not_applicable:
                kept |= {} if new.not_applicable is None else {name: new.not_applicable}
            elif new and new.accepts_scores_of(old, widening=self.widening):
                kept[name] = new.converted(score)
        return kept

    def unasked(self, scores: Mapping[str, Label]) -> frozenset[str]:
        """The dimensions whose condition these scores do not meet."""
        unasked: set[str] = set()
        # A condition may only name dimensions that come before it.
        for name, condition in self.conditions.items():
            if any(n in unasked or scores.get(n) not in labels_in(v) for n, v in condition.items()):
                unasked.add(name)
        return frozenset(unasked)

    def _show(self, composite: Fraction) -> str:
        thresholds = [] if self.threshold is None else [self.threshold]
        return show(composite, self.rules.places, thresholds + self.borderline)

    def is_borderline(self, composite: Fraction) -> bool:
        return bool(self.borderline) and self.borderline[0] <= composite <= self.borderline[1]

    def _assess(self, has_plan: bool, *values: Label | None) -> Assessment:
        scores = {name: v for name, v in zip(self.scales, values, strict=True) if v is not None}
        waived = self.waived(scores, has_plan)
        for name in waived.intersection(self.conditions):
            scores.pop(name, None)
        weights, clauses, needed = self._cached_rule(waived)
        missing = tuple([name for name in needed if name not in scores])
        complete = bool(scores) and not missing
        weighed = weights if weights.keys() <= scores.keys() else ()
        terms = tuple([self._cached_term(name, scores[name], waived) for name in weighed])
        composite = total([term.product for term in terms]) if terms else None
        checks = tuple(self.check(name, scores, composite) for name in clauses if complete)
        verdict = VERDICTS[all(check.holds for check in checks)] if checks else None
        categories = [
            scale.category(scores[name]) if name in scores else None
            for name, scale in self.scales.items()
        ]
        code = codes.pack([VERDICTS.index(verdict) if verdict else None, *categories])
        footprint = self._footprints.of(categories)
        coded = len(categories) - categories.count(None)
        return Assessment(
            scores, missing, complete, terms, composite, checks, verdict, code, footprint, coded
        )

    def _rule(self, waived: frozenset[str]) -> tuple[dict[str, Fraction], list[str], list[str]]:
        """The weights, the clauses and the needed dimensions, once these are waived."""
        weights = self.weights_without(waived)
        clauses = [name for name in self.rubric.approve if name not in waived]
        needed = {
            *clauses,
            *(weights if COMPOSITE in clauses else ()),
            *self.conditions.keys() - waived,
        }
        return weights, clauses, [name for name in self.scales if name in needed]

    def waived(self, scores: Scores, has_plan: bool) -> frozenset[str]:
        """The dimensions that a rating with these scores need not have."""
        return self.rules.waived(self.scales, scores, has_plan) | self.unasked(scores)

    def weights_without(self, waived: frozenset[str]) -> dict[str, Fraction]:
        """The weights of the other dimensions, scaled up so that their total is unchanged."""
        kept = {name: weight for name, weight in self.weights.items() if name not in waived}
        if not kept or len(kept) == len(self.weights):
            return self.weights
        stretch = sum(self.weights.values()) / sum(kept.values(), Fraction())
        return {name: weight * stretch for name, weight in kept.items()}

    def _term(self, name: str, score: Label, waived: frozenset[str]) -> Term:
        scale, weight = self.scales[name], self.weights_without(waived)[name]
        worth, divisor = scale.worth(score), exact(scale.dimension.divisor)
        return Term(name, score, worth, divisor, weight, worth / divisor * weight)

    def check(self, name: str, scores: Scores, composite: Fraction | None) -> Check:
        if name != COMPOSITE:
            return self._cached_check(name, scores[name])
        assert composite is not None and self.threshold is not None
        margin = composite - self.threshold
        return Check(name, composite, self.rubric.approve[name], margin >= 0, margin)

    def _check_score(self, name: str, score: Label) -> Check:
        scale, required = self.scales[name], self.rubric.approve[name]
        if isinstance(required, list):
            return Check(name, score, required, score in required, None)
        if not scale.ordered:
            return Check(name, score, required, score == required, None)
        margin = scale.height(score) - scale.height(required)
        return Check(name, score, required, margin >= 0, margin)

    def is_gap(self, scale: Scale, one: int, other: int) -> bool:
        """Whether two categories are far enough apart to raise `score_gap`."""
        steps = self.policy.flag_gap if scale.ordered and not self.policy.consensus else 1
        return abs(one - other) >= steps


@lru_cache(maxsize=64)
def _scorer_of_json(definition: str, widening: bool) -> Scorer:
    return Scorer(Rubric.model_validate_json(definition), widening)


def scorer_of(rubric: Rubric, *, widening: bool = False) -> Scorer:
    """The shared scorer of a rubric, so that its cache outlives one transaction."""
    return _scorer_of_json(rubric.model_dump_json(), widening)


def widens(rubric: Rubric, earlier: Iterable[Scorer]) -> bool:
    """Whether it adds labels to a nominal scale of any earlier version."""
    scales = scorer_of(rubric).scales
    return any(
        scales[name].accepts_scores_of(old, widening=True) and scales[name].identity != old.identity
        for version in earlier
        for name, old in version.scales.items()
        if name in scales
    )
