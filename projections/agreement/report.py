"""The answer to `agreement`: every coefficient that applies to one dimension."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Literal

from verdict_ledger.domain.agreement.coefficients import Coefficient, coefficients, cohen
from verdict_ledger.domain.agreement.distances import quadratic, unequal
from verdict_ledger.domain.agreement.observations import comparable
from verdict_ledger.domain.errors import InvalidInput, NotFound, suggestion
from verdict_ledger.domain.handles import spelling_among
from verdict_ledger.domain.remedies import Option, remedy
from verdict_ledger.domain.rubrics.model import VERDICT, Kind
from verdict_ledger.domain.rubrics.scoring import VERDICTS, Scorer
from verdict_ledger.projections.agreement.table import (
    Pattern,
    count_failures,
    count_patterns,
    count_revisions,
)
from verdict_ledger.projections.engine.store import Store

Basis = Literal["independent", "current"]
# Above this, a table of every pair is too long to read and too slow to make.
MOST_RATERS_FOR_PAIRS = 12

# How many revisions have each.
Patterns = Mapping[Pattern, int]


@dataclass(frozen=True, slots=True)
class PairAgreement:
    raters: list[str]
    items: int
    percent: float
    # Cohen's, quadratic on an ordered scale.
    kappa: Coefficient


@dataclass(frozen=True, slots=True)
class Agreement:
    rubric: str
    dimension: str
    basis: Basis
    # Each rater who was included, with the number of labels that they gave.
    raters: dict[str, int]
    # Items, or revisions of items, that two or more of them rated.
    items: int
    # The key in `coefficients` to report first.
    lead: str
    coefficients: dict[str, Coefficient]
    # Each label's share of the ratings of those items.
    label_shares: dict[str, float | None]
    # With two raters: counts with the first's labels as rows.
    table: list[list[int]] | None
    pairs: list[PairAgreement]
    # Items left out because their rubric version has another scale.
    other_scale: int
    # Ratings that are missing because a judge's call failed. They count as no label at all.
    failures: int = 0


@dataclass(frozen=True, slots=True)
class Question:
    """What agreement is asked of."""

    rubric: str
    dimension: str
    labels: Sequence[str]
    ordered: bool
    basis: Basis = "independent"
    raters: Collection[str] | None = None
    kind: Kind | None = None
    with_table: bool = True


def ask(
    scorer: Scorer,
    dimension: str | None,
    basis: Basis = "independent",
    raters: Collection[str] | None = None,
    kind: Kind | None = None,
) -> Question:
    name, decides = scorer.rubric.name, bool(scorer.rubric.approve)
    known = list(scorer.series if decides else scorer.scales)
    if dimension is None and len(scorer.scales) > 1 and not decides:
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
        return Question(name, dimension, VERDICTS, False, basis, raters, kind)
    scale = scorer.scales[dimension]
    if not scale.categories:
        raise InvalidInput(
            f"Agreement on a number is measured on its bands, and {dimension} has none. "
            "Add `bands` in a new version of the rubric.",
            "dimension",
        )
    return Question(name, dimension, scale.categories, scale.ordered, basis, raters, kind)


def read_agreement(store: Store, versions: Sequence[Scorer], question: Question) -> Agreement:
    pieces: dict[int, list[int]] = {}
    left_out = []
    for number, scorer in enumerate(versions, 1):
        if comparable(scorer, versions[-1], question.dimension):
            pieces.setdefault(scorer.series.index(question.dimension), []).append(number)
        else:
            left_out.append(number)
    rubric, patterns = question.rubric, Counter[Pattern]()
    for index, numbers in pieces.items():
        patterns += count_patterns(store, rubric, numbers, question.basis, index)
    failures = sum(
        count
        for name, count in count_failures(store, rubric).items()
        if question.kind != "human"
        and (question.raters is None or spelling_among(name, question.raters))
    )
    found = measure(question, patterns, count_revisions(store, rubric, left_out))
    return replace(found, failures=failures)


def measure(question: Question, patterns: Patterns, other_scale: int = 0) -> Agreement:
    if question.raters is not None:
        known = sorted({name for pattern in patterns for name, _, _ in pattern})
        question = replace(
            question, raters={spelling_among(n, known) or n for n in question.raters}
        )
    units = _units(question, patterns)
    given: Counter[str] = Counter(dict.fromkeys(question.raters or (), 0))
    bags: Counter[tuple[int, ...]] = Counter()
    shares: Counter[int] = Counter()
    for votes, count in units:
        bags[tuple(sorted(votes.values()))] += count
        for name, label in votes.items():
            given[name] += count
            shares[label] += count * (len(votes) > 1)
    names, size = sorted(given), len(question.labels)
    tables = _pair_tables(units) if len(names) <= MOST_RATERS_FOR_PAIRS else {}
    pair = tables.get((names[0], names[1]), Counter()) if len(names) == 2 else None
    distance = quadratic if question.ordered else unequal
    leads = ("alpha_ordinal", "cohen_quadratic") if question.ordered else ("alpha_nominal", "cohen")
    return Agreement(
        rubric=question.rubric,
        dimension=question.dimension,
        basis=question.basis,
        raters={name: given[name] for name in names},
        items=sum(count for bag, count in bags.items() if len(bag) > 1),
        lead=leads[len(names) <= 2],
        coefficients=coefficients(
            bags, {} if len(names) < 2 else pair, size, ordered=question.ordered
        ),
        label_shares={
            label: shares[index] / shares.total() if shares.total() else None
            for index, label in enumerate(question.labels)
        },
        table=None
        if pair is None or not question.with_table
        else [[pair[i, j] for j in range(size)] for i in range(size)],
        pairs=[
            PairAgreement(
                list(raters),
                table.total(),
                sum(count for (i, j), count in table.items() if i == j) / table.total(),
                cohen(table, size, distance),
            )
            for raters, table in sorted(tables.items())
        ],
        other_scale=other_scale,
    )


def _units(question: Question, patterns: Patterns) -> list[tuple[dict[str, int], int]]:
    units = []
    present: set[str] = set()
    # Sorted, so that sums of floats come out the same from any store.
    for pattern, count in sorted(patterns.items(), key=repr):
        present.update(name for name, _, _ in pattern)
        votes = {
            name: category
            for name, kind, category in pattern
            if category is not None
            and (question.raters is None or name in question.raters)
            and question.kind in (None, kind)
        }
        units.append((votes, count))
    for name in question.raters or ():
        if name not in present:
            raise NotFound(
                f"{name!r} has no ratings under rubric {question.rubric!r}."
                f"{suggestion(name, present)} Raters: {', '.join(sorted(present)[:50]) or 'none'}."
            )
    return units


def _pair_tables(
    units: list[tuple[dict[str, int], int]],
) -> dict[tuple[str, str], Counter[tuple[int, int]]]:
    tables: dict[tuple[str, str], Counter[tuple[int, int]]] = {}
    for votes, count in units:
        for (first, x), (second, y) in combinations(votes.items(), 2):
            tables.setdefault((first, second), Counter())[x, y] += count
    return tables
