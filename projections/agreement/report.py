"""The answer to `agreement`: every coefficient that applies to one dimension."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from verdict_ledger.domain.agreement import cautions
from verdict_ledger.domain.agreement.cautions import Caution
from verdict_ledger.domain.agreement.coefficients import (
    Coefficient,
    as_rows,
    coefficients,
    cohen,
    share_agreed,
)
from verdict_ledger.domain.agreement.groups import (
    GroupAgreement,
    Unit,
    bags_of,
    compared_raters,
    groups_of,
    lead_for,
    pair_tables,
    weights_for,
)
from verdict_ledger.domain.agreement.jackknife import BLOCKS
from verdict_ledger.domain.errors import NotFound, suggestion
from verdict_ledger.domain.handles import spelling_among
from verdict_ledger.domain.items.state import Item
from verdict_ledger.domain.rubrics.model import Kind
from verdict_ledger.domain.rubrics.scoring import Scorer
from verdict_ledger.projections.agreement.aspects import count_aspects
from verdict_ledger.projections.agreement.counts import (
    BasisVotes,
    VoteCounts,
    add_withdrawn,
    read_counts,
)
from verdict_ledger.projections.agreement.question import AgreementQuestion, Basis
from verdict_ledger.projections.agreement.shared_answers import with_clustered_intervals
from verdict_ledger.projections.agreement.table import Pattern, known_raters
from verdict_ledger.projections.engine.store import Store

# Above this, a table of every pair is too long to read and too slow to make.
MOST_RATERS_FOR_PAIRS = 12

# How many revisions have each pattern of votes.
Patterns = Mapping[Pattern, int]


@dataclass(frozen=True, slots=True)
class PairAgreement:
    """Agreement between two raters, on the items that both rated.

    - `percent`: the share of those items on which they agree, from 0 to 1.
    - `coefficient`: which kappa `kappa` is: `cohen`, or `cohen_quadratic` on an ordered scale.
    """

    raters: list[str]
    items: int
    percent: float
    kappa: Coefficient
    coefficient: str = "cohen"


@dataclass(frozen=True, slots=True)
class TagAgreement:
    """Agreement on the items that have one value of a tag.

    `group` is that value. It is null for the items without the tag, which come last.
    """

    group: str | None
    agreement: "Agreement"


@dataclass(frozen=True, slots=True)
class Agreement:
    """How far raters agree, on the verdict or on one dimension.

    - `basis`: which ratings were counted: `independent`, `first` or `current`.
    - `raters`: each rater who was included, with the number of labels that they gave.
    - `items`: how many items, or revisions of items, two or more of them rated.
    - `lead`: the key in `coefficients` to report first.
    - `coefficients`: each that applies, with all the raters pooled. `percent`, `fleiss`,
      `alpha_nominal`, `ac1` and `pabak` always apply, and `cohen` does for two raters. An ordered
      scale adds `alpha_ordinal`, `alpha_interval` and `ac2_quadratic`, and for two raters
      `cohen_linear` and `cohen_quadratic`.
    - `label_shares`: each label's share of the ratings of those items.
    - `table`: if just two raters share items, how often they gave each pair of labels. The rows are
      the labels of the first rater in `pairs`.
    - `pairs`: each pair's agreement. It is empty if more than 12 raters share items.
    - `other_scale`: how many items were left out because their rubric version has another scale.
    - `failures`: how many of the judges' latest calls failed. An earlier rating still counts.
    - `groups`: if both people and judges share items, each kind separately, and each judge against
      the people.
    - `retractions`: how many times a rating by one of these people was retracted.
    - `first`: the whole answer on the basis `first`, if retractions make its figures differ.
    - `by_tag`: the whole answer for each value of the tag `group_by`.
    - `round`: the round whose items were measured, if one was asked for.
    - `unit`: what `items` counts: `item` or `aspect`.
    - `withdrawn`: how many ratings by these people were withdrawn with an import.
    """

    rubric: str
    dimension: str
    basis: Basis
    raters: dict[str, int]
    items: int
    lead: str
    coefficients: dict[str, Coefficient]
    label_shares: dict[str, float | None]
    table: list[list[int]] | None
    pairs: list[PairAgreement]
    other_scale: int
    failures: int = 0
    groups: list[GroupAgreement] = field(default_factory=list)
    cautions: list[Caution] = field(default_factory=list)
    retractions: int = 0
    first: "Agreement | None" = None
    group_by: str | None = None
    by_tag: list[TagAgreement] = field(default_factory=list)
    round: str | None = None
    unit: Literal["item", "aspect"] = "item"
    withdrawn: int = 0


def read_agreement(
    store: Store, versions: Sequence[Scorer], question: AgreementQuestion
) -> Agreement:
    whole, parts = read_counts(
        store, versions, question.dimension, question.basis, question.rows, question.group_by
    )
    return _answer(store, question, whole, parts)


def read_aspect_agreement(
    store: Store, items: Iterable[Item], question: AgreementQuestion
) -> Agreement:
    counts = count_aspects(items, question.basis, question.where, question.round, question.group_by)
    return _answer(store, question, *counts)


def _answer(
    store: Store,
    question: AgreementQuestion,
    whole: VoteCounts,
    parts: Mapping[str | None, VoteCounts],
) -> Agreement:
    if question.raters is not None:
        # A rater may be known to the rubric and yet have rated none of the items with a tag.
        known = {*known_raters(store, question.rubric), *(name for _, name in whole.retractions)}
        question = _with_known_raters(question, known)
    add_withdrawn(store, question.rows, question.group_by, whole, parts)
    by_tag = [
        TagAgreement(value, _with_cautions(question, parts[value]))
        for value in sorted(parts, key=lambda value: (value is None, value))
    ]
    found = _with_cautions(question, whole)
    return replace(found, group_by=question.group_by, by_tag=by_tag, round=question.round)


def measure(question: AgreementQuestion, patterns: Patterns, other_scale: int = 0) -> Agreement:
    """Agreement from patterns of votes alone, with no cautions about their history."""
    known = {name for pattern in patterns for name, _, _ in pattern}
    return _measured(_with_known_raters(question, known), patterns, other_scale)


def _with_known_raters(question: AgreementQuestion, known: Collection[str]) -> AgreementQuestion:
    """The question with its raters spelt as the ledger spells them. Unknown ones are refused."""
    if question.raters is None:
        return question
    names, spelt = sorted(known), set()
    for name in question.raters:
        if not (spelling := spelling_among(name, names)):
            raise NotFound(
                f"{name!r} has no ratings under rubric {question.rubric!r}."
                f"{suggestion(name, names)} Raters: {', '.join(names[:50]) or 'none'}."
            )
        spelt.add(spelling)
    return replace(question, raters=spelt)


def _with_cautions(question: AgreementQuestion, counts: VoteCounts) -> Agreement:
    """The figures, with cautions about failures, retractions, withdrawals and mixed models."""
    on_basis, on_first = counts.by_basis[question.basis], question.basis == "first"
    found = _measured(question, on_basis.patterns, counts.other_scale)
    if question.unit == "aspect":
        without_each_block = (
            on_basis.patterns - block for block in _jackknife_blocks(question, on_basis)
        )
        found = with_clustered_intervals(
            found, [_measured(question, patterns, 0) for patterns in without_each_block]
        )
    failed, retracted = Counter[bool](), Counter[Kind]()
    for (name, stands_in), count in counts.failures.items():
        failed[stands_in] += count * question.includes(name, "judge")
    for (kind, name), count in counts.retractions.items():
        retracted[kind] += count * question.includes(name, kind)
    withdrawn = sum(
        count
        for (kind, name), count in counts.withdrawn.items()
        if kind == "human" and question.includes(name, kind)
    )
    first = None
    if retracted["human"] and not on_first:
        first = _with_cautions(replace(question, basis="first"), counts)
        first = first if _figures(first) != _figures(found) else None
    models: dict[str, set[str]] = {}
    for pattern, judge, model in on_basis.models:
        votes = _votes(question, pattern)
        if len(votes) > 1 and judge in votes and votes[judge][0] == "judge":
            models.setdefault(judge, set()).add(model)
    late = sum(
        count
        for (pattern, name), count in on_basis.late.items()
        if len(votes := _votes(question, pattern)) > 1 and name in votes
    )
    return replace(
        found,
        failures=failed.total(),
        retractions=retracted["human"],
        withdrawn=withdrawn,
        first=first,
        cautions=[
            *found.cautions,
            *cautions.mixed_models(models),
            *cautions.retractions(retracted["human"], retracted["judge"], on_first=on_first),
            *cautions.withdrawn(withdrawn),
            *cautions.failures(failed.total(), failed[True]),
            *cautions.late_aspects(late),
        ],
    )


def _jackknife_blocks(question: AgreementQuestion, on_basis: BasisVotes) -> list[Counter[Pattern]]:
    """Divide the items on which these raters are compared into blocks of equal size."""
    compared = [
        patterns
        for _, patterns in sorted(on_basis.by_item.items())
        if any(len(_votes(question, pattern)) > 1 for pattern in patterns)
    ]
    blocks = (compared[start::BLOCKS] for start in range(min(BLOCKS, len(compared))))
    return [Counter(pattern for patterns in block for pattern in patterns) for block in blocks]


def _figures(found: Agreement) -> object:
    """The figures of an answer, rounded, to tell whether two bases differ."""
    values = [c.value for c in found.coefficients.values()] + [g.value for g in found.groups]
    return found.items, [value and round(value, 9) for value in values]


def _votes(question: AgreementQuestion, pattern: Pattern) -> dict[str, tuple[Kind, int]]:
    return {
        name: (kind, category)
        for name, kind, category in pattern
        if category is not None and question.includes(name, kind)
    }


def _measured(question: AgreementQuestion, patterns: Patterns, other_scale: int) -> Agreement:
    units: list[Unit] = []
    labels_given: Counter[str] = Counter(dict.fromkeys(question.raters or (), 0))
    label_totals: Counter[int] = Counter()
    # Sorted, so that sums of floats come out the same from any store.
    for pattern, count in sorted(patterns.items(), key=repr):
        votes = _votes(question, pattern)
        for name, (_, label) in votes.items():
            labels_given[name] += count
            label_totals[label] += count * (len(votes) > 1)
        if len(votes) > 1:
            units.append((votes, count))
    # A rater who shares no item is in no figure, so they must not affect the choice of the lead.
    names = compared_raters(units) or sorted(labels_given)
    size, ordered = len(question.labels), question.ordered
    tables = pair_tables(units) if len(names) <= MOST_RATERS_FOR_PAIRS else {}
    pair = tables.get((names[0], names[1]), Counter()) if len(names) == 2 else None
    kappa, distance = weights_for(ordered=ordered)
    items, ratings = sum(count for _, count in units), label_totals.total()
    groups = groups_of(units, size, ordered=ordered)
    return Agreement(
        rubric=question.rubric,
        dimension=question.dimension,
        basis=question.basis,
        raters=dict(sorted(labels_given.items())),
        items=items,
        lead=lead_for(len(names), ordered=ordered),
        coefficients=coefficients(
            bags_of(units), {} if len(names) < 2 else pair, size, ordered=ordered
        ),
        label_shares={
            label: label_totals[index] / ratings if ratings else None
            for index, label in enumerate(question.labels)
        },
        table=None if pair is None or not question.with_table else as_rows(pair, size),
        pairs=[
            PairAgreement(
                list(raters),
                table.total(),
                share_agreed(table),
                cohen(table, size, distance),
                kappa,
            )
            for raters, table in sorted(tables.items())
        ],
        other_scale=other_scale,
        groups=groups,
        unit=question.unit,
        cautions=[
            *cautions.few_items(items, groups, question.unit),
            *cautions.rare_labels(
                {question.labels[i]: n for i, n in sorted(label_totals.items()) if n}
            ),
            *cautions.pooled_kinds(groups),
        ],
    )
