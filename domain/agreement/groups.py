"""Who is compared with whom: pairs, people, judges, and each judge against people."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

from verdict_ledger.domain.agreement.coefficients import Bags, Coefficient, Panel, cohen
from verdict_ledger.domain.agreement.distances import Distance, quadratic, unequal
from verdict_ledger.domain.rubrics.model import Kind

PEOPLE, JUDGES = "people", "judges"
# One pattern of votes, and how many items had it. The pattern has two or more raters, in order of
# name, each with their kind and label.
Unit = tuple[Mapping[str, tuple[Kind, int]], int]


@dataclass(frozen=True, slots=True)
class GroupAgreement:
    """Agreement among the people, among the judges, or between one judge and the people.

    - `between`: `["people", "people"]`, `[JUDGE, "people"]` or `["judges", "judges"]`.
    - `coefficient`: which coefficient `value` is, such as `cohen` or `alpha_ordinal`.
    - `low`, `high`: the 95% interval.
    - `reason`: explains a value that is null, or that may mislead.
    """

    between: list[str]
    items: int
    coefficient: str
    value: float | None
    low: float | None
    high: float | None
    reason: str | None = None

    @property
    def title(self) -> str:
        return " against ".join(self.between)


def weights_for(*, ordered: bool) -> tuple[str, Distance]:
    """The key and the distance of the kappa that measures a pair of raters."""
    return ("cohen_quadratic", quadratic) if ordered else ("cohen", unequal)


def lead_for(raters: int, *, ordered: bool) -> str:
    """The key of the coefficient to report first, for this many raters."""
    if raters <= 2:
        return weights_for(ordered=ordered)[0]
    return "alpha_ordinal" if ordered else "alpha_nominal"


def compared_raters(units: Sequence[Unit]) -> list[str]:
    return sorted({name for votes, _ in units for name in votes})


def bags_of(units: Sequence[Unit]) -> Bags:
    bags: Counter[tuple[int, ...]] = Counter()
    for votes, count in units:
        bags[tuple(sorted(label for _, label in votes.values()))] += count
    return bags


def pair_tables(units: Sequence[Unit]) -> dict[tuple[str, str], Counter[tuple[int, int]]]:
    tables: dict[tuple[str, str], Counter[tuple[int, int]]] = {}
    for votes, count in units:
        for (first, (_, x)), (second, (_, y)) in combinations(votes.items(), 2):
            tables.setdefault((first, second), Counter())[x, y] += count
    return tables


def groups_of(units: Sequence[Unit], labels: int, *, ordered: bool) -> list[GroupAgreement]:
    """The groups that have an item. There are none unless both people and judges do."""
    if len({kind for votes, _ in units for kind, _ in votes.values()}) < 2:
        return []
    return [
        *_within("human", units, labels, ordered),
        *_against_people(units, labels, ordered),
        *_within("judge", units, labels, ordered),
    ]


def _within(kind: Kind, units: Sequence[Unit], labels: int, ordered: bool) -> list[GroupAgreement]:
    """Agreement among the raters of one kind."""
    narrowed = (({n: v for n, v in votes.items() if v[0] == kind}, count) for votes, count in units)
    of_kind = [unit for unit in narrowed if len(unit[0]) > 1]
    if not of_kind:
        return []
    raters = len(compared_raters(of_kind))
    if raters == 2:
        [table] = pair_tables(of_kind).values()
        found = cohen(table, labels, weights_for(ordered=ordered)[1])
    else:
        found = Panel(bags_of(of_kind), labels).alpha(None if ordered else unequal)
    name, items = PEOPLE if kind == "human" else JUDGES, sum(count for _, count in of_kind)
    return [_group([name, name], items, lead_for(raters, ordered=ordered), found)]


def _against_people(units: Sequence[Unit], labels: int, ordered: bool) -> list[GroupAgreement]:
    """Each judge's kappa against people.

    An item that m people rated adds 1/m for each. So it counts once, and the people's agreement
    with each other does not enter.
    """
    tables: dict[str, dict[tuple[int, int], float]] = {}
    items: Counter[str] = Counter()
    for votes, count in units:
        people = Counter(label for kind, label in votes.values() if kind == "human")
        for name, (kind, category) in votes.items():
            if kind == "judge" and people:
                items[name] += count
                table = tables.setdefault(name, {})
                for label, times in people.items():
                    share = count * times / people.total()
                    table[category, label] = table.get((category, label), 0) + share
    key, distance = weights_for(ordered=ordered)
    return [
        _group([name, PEOPLE], items[name], key, cohen(tables[name], labels, distance))
        for name in sorted(tables)
    ]


def _group(between: list[str], items: int, key: str, found: Coefficient) -> GroupAgreement:
    return GroupAgreement(between, items, key, found.value, found.low, found.high, found.reason)
