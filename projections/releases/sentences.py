"""What the terminal and the pages say about a comparison, as plain text."""

from verdict_ledger.domain.items.systems import SYSTEM
from verdict_ledger.domain.items.tags import each_wanted
from verdict_ledger.domain.judges.gates import Gate
from verdict_ledger.domain.releases.differences import Rates
from verdict_ledger.domain.text import counted, listed
from verdict_ledger.projections.cards.card import CardRating
from verdict_ledger.projections.judges.sentences import TOO_LITTLE, obstacle, points, share
from verdict_ledger.projections.releases.comparison import Comparison
from verdict_ledger.projections.releases.systems import System

OPINION, CORRECTED = "the judge's opinion", "corrected by people"
BRACKETS = "The brackets hold 95% intervals, for new inputs like these."


def subject(comparison: Comparison) -> str:
    inputs = counted(comparison.inputs, "input")
    return (
        f"{comparison.new} against {comparison.old}, on {inputs} under rubric {comparison.rubric}"
    )


def figures(comparison: Comparison) -> list[tuple[str, Rates, bool]]:
    """The figures that exist, each with its name and whether it has too little data."""
    both = (
        (OPINION, comparison.judged, comparison.too_little_data),
        (CORRECTED, comparison.corrected, comparison.too_few_labels),
    )
    return [(name, rates, too_little) for name, rates, too_little in both if rates]


def cells(rates: Rates, too_little: bool) -> tuple[str, str, str]:
    old, new = (share(None if too_little else rate) for rate in (rates.old, rates.new))
    return old, new, points(rates.difference, too_little=too_little)


def conclusion(comparison: Comparison) -> str:
    """The headline. It goes by people's labels if there are enough, and else by the judge."""
    usable = [
        (n, r)
        for n, r, too_little in figures(comparison)
        if not too_little and r.difference.value is not None
    ]
    if not usable:
        return f"There is {TOO_LITTLE} to compare them."
    name, rates = usable[-1]
    if name == OPINION and not comparison.same_version:
        return "Different versions of the judge rated them, so its opinion does not compare them."
    whose = "In the judge's opinion" if name == OPINION else "By people's labels"
    low, high = rates.difference.low, rates.difference.high
    if low <= 0 <= high:
        return (
            f"{whose}, {comparison.new} is not shown to be better or worse than {comparison.old}."
        )
    return f"{whose}, {comparison.new} is {'better' if low > 0 else 'worse'} than {comparison.old}."


def labels(comparison: Comparison) -> str:
    if not comparison.corrected:
        return ""
    each = (
        f"{side.labels:,} of the {counted(side.items, 'item')} of {side.system}"
        + f" (round {side.round})" * bool(side.round)
        for side in comparison.sides
    )
    return f"People decided {listed([*each])}."


def changed(comparison: Comparison, how: str) -> str:
    """`how` is better or worse."""
    inputs = counted(len(getattr(comparison, how)), "input")
    return f"{how.capitalize()} on {inputs}, by {'the judge' if comparison.judge else 'people'}"


def unlabelled(comparison: Comparison) -> str:
    """The tag that chooses the items which need a sample."""
    [typed] = each_wanted(
        {SYSTEM: [s.system for s in comparison.sides if s.basis == "convenience"]}
    )
    return typed


def reasons(rating: CardRating) -> str:
    by_dimension = (rating.details.get(name) for name in rating.scores)
    return " ".join(text for text in (rating.note, *by_dimension) if isinstance(text, str))


def rates_in_words(systems: list[System]) -> str:
    each = (f"{one.system} {share(one.judged.value)}" for one in systems if one.judged)
    return f"The share that the judge approved: {', '.join(each)}."


def gate(check: Gate, comparison: Comparison) -> str:
    whose = "The judged difference" if check.figure == "judged" else "The corrected difference"
    minimum = f"{100 * check.minimum:+z.10g} points"
    if check.result == "passed":
        return f"{whose} passes: its lower bound is at least {minimum}."
    if check.result == "failed":
        return f"{whose} fails: its upper bound is below {minimum}."
    unsettled = f"{whose} is not shown to be at least {minimum}"
    if check.obstacle == "convenience":
        return f"{unsettled}, since it needs people's labels."
    if check.obstacle:
        return f"{unsettled}, since {obstacle(check.obstacle)}."
    by_judge, sides = check.figure == "judged", comparison.sides
    if comparison.too_little_data or (comparison.too_few_labels and not by_judge):
        return f"{unsettled}: {TOO_LITTLE}."
    if any(side.failures + side.unjudged if by_judge else side.undecided for side in sides):
        return f"{unsettled}. The items that have no verdict count against it."
    whole = by_judge or all(side.basis == "all" for side in sides)
    more = "More inputs" if whole else "A larger sample, or more inputs,"
    return f"{unsettled}: its interval holds that figure. {more} would narrow it."
