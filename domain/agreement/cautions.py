"""Cautions that a figure of agreement may mislead. Each rule returns one caution or none."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from verdict_ledger.domain.agreement.groups import GroupAgreement
from verdict_ledger.domain.text import counted, some_of

FEW_ITEMS = 20
# Under this many items, no figure passes or fails a check.
LEAST_TO_CHECK = 10
# A label is rare if it has at most 1 / RARITY of an even share among the labels in use.
RARITY = 5
MOST_NAMED = 6
_RARE = "Kappa and alpha can then be low although the raters mostly agree."
_MIXED = "The figures then describe no single model."
# Each code's text without its particulars, for a caution that applies to several dimensions.
IN_GENERAL = {
    "few_items": f"Some figures rest on fewer than {FEW_ITEMS} items, and say little.",
    "rare_labels": f"Some labels are rare. {_RARE}",
    "pooled_kinds": "A figure for all raters pools people and judges, so it is not the agreement "
    "of either. Read each group's own.",
    "mixed_models": f"A judge's ratings come from several models. {_MIXED}",
    "retractions": "Ratings were retracted.",
    "withdrawn": "Ratings by people were withdrawn with an import, and no basis counts them.",
    "failures": "The latest calls to a judge on some items failed.",
    "late_aspects": "Some aspects were first rated after their rater had given every score, and "
    "could see what others said.",
}


@dataclass(frozen=True, slots=True)
class Caution:
    """A warning that a figure may mislead.

    `text` is for people and `code` for programs. The codes for agreement are:

    - `few_items`: the whole, or one of the groups, rests on fewer than 20 items.
    - `rare_labels`: a label has at most a fifth of an even share, such as 10% of two labels.
    - `pooled_kinds`: the coefficients mix people with judges.
    - `mixed_models`: one judge's ratings come from several models.
    - `retractions`: a rating by one of these raters was retracted.
    - `withdrawn`: a rating by one of these people was withdrawn with an import.
    - `failures`: a judge's latest call on an item failed.
    - `late_aspects`: a person first rated an aspect when they could already see others' labels.
    """

    code: str
    text: str


def first_few(names: list[str]) -> str:
    return some_of(names, MOST_NAMED)


def few_items(items: int, groups: Sequence[GroupAgreement], unit: str = "item") -> list[Caution]:
    if 0 < items < FEW_ITEMS:
        text = f"Only {counted(items, unit)} could be compared."
    elif small_groups := [f"{g.title} ({g.items})" for g in groups if g.items < FEW_ITEMS]:
        text = f"Few {unit}s could be compared for {first_few(small_groups)}."
    else:
        return []
    return [Caution("few_items", f"{text} A figure on fewer than {FEW_ITEMS} says little.")]


def rare_labels(in_use: Mapping[str, int]) -> list[Caution]:
    """`in_use` has the number of ratings with each label that was given at all."""
    total = sum(in_use.values())
    rare = [
        f"{label} ({count:,} of {total:,} ratings)"
        for label, count in in_use.items()
        if count * RARITY * len(in_use) <= total
    ]
    if not rare:
        return []
    subject = "A label is" if len(rare) == 1 else "Some labels are"
    return [Caution("rare_labels", f"{subject} rare: {first_few(rare)}. {_RARE}")]


def pooled_kinds(groups: Sequence[GroupAgreement]) -> list[Caution]:
    # A single group is one judge against people, so nothing is pooled.
    return [Caution("pooled_kinds", IN_GENERAL["pooled_kinds"])] if len(groups) > 1 else []


def mixed_models(models: Mapping[str, Collection[str]]) -> list[Caution]:
    mixed = [
        f"The ratings of {judge} come from {len(used)} models: {first_few(sorted(used))}."
        for judge, used in sorted(models.items())
        if len(used) > 1
    ]
    return [Caution("mixed_models", " ".join([*mixed, _MIXED]))] if mixed else []


def retractions(of_people: int, of_judges: int, *, on_first: bool) -> list[Caution]:
    sentences = []
    if of_people:
        effect = (
            "This basis counts each person's very first score all the same."
            if on_first
            else "A score given again may follow discussion. Only the basis 'first' counts each "
            "person's very first score."
        )
        sentences.append(f"People's ratings have had {counted(of_people, 'retraction')}. {effect}")
    if of_judges:
        sentences.append(
            f"Judges' ratings have had {counted(of_judges, 'retraction')}. "
            "No basis counts a judge's retracted rating."
        )
    return [Caution("retractions", " ".join(sentences))] if sentences else []


def withdrawn(of_people: int) -> list[Caution]:
    if not of_people:
        return []
    was, them = ("was", "it") if of_people == 1 else ("were", "them")
    text = (
        f"{counted(of_people, 'rating')} by people {was} withdrawn with an import, and no basis "
        f"counts {them}. The methods section gives each withdrawal with its reason."
    )
    return [Caution("withdrawn", text)]


def failures(failed: int, standing_in: int) -> list[Caution]:
    """`standing_in` counts the failures for which the judge's earlier rating is used."""
    if not failed:
        return []
    text = f"{counted(failed, 'call')} to a judge failed, with no rating since."
    if standing_in:
        text += f" For {standing_in:,}, the judge's earlier rating stands in."
    if missing := failed - standing_in:
        text += f" For {missing:,}, the figures have no rating from that judge."
    return [Caution("failures", text)]


def late_aspects(late: int) -> list[Caution]:
    return [Caution("late_aspects", IN_GENERAL["late_aspects"])] if late else []
