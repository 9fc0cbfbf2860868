"""Matching Rayyan's raters, whom its log names by number and its articles by name.

Without this, a person whose votes are in both files would count twice.
"""

from collections import defaultdict

from verdict_ledger.adapters.files.formats.votes import Vote
from verdict_ledger.adapters.files.reading import Context
from verdict_ledger.domain.errors import InvalidInput
from verdict_ledger.domain.remedies import Option, remedy
from verdict_ledger.domain.rubrics.model import label_text
from verdict_ledger.domain.text import some_of

# Each decision, by rater and then by paper.
Decisions = dict[str, dict[str, str]]
_TWO_NAMES = "Rayyan's log names raters by number, and its articles by name."


def join_raters(votes: list[Vote], context: Context, rubric: str, dimension: str) -> list[str]:
    """Give each new rater the name that their votes were imported under, and say so.

    If their votes do not show who is who, the file is refused.
    """
    known, names = context.known_raters(rubric), context.papers_of(rubric).names
    without_alias = [v for v in votes if v.names and v.names[0] and not context.has_alias(*v.names)]
    new: Decisions = defaultdict(dict)
    for vote in (vote for vote in without_alias if vote.names[0] not in known):
        paper = vote.item if vote.item in names.papers else [*names.called(vote.item), vote.item][0]
        new[vote.names[0]][paper] = "" if vote.withdrawn else str(vote.scores.get(dimension))
    by_number = {name.isdigit() for name in new}
    in_this_file = {context.alias_of(context.aliased(*vote.names)) for vote in votes if vote.names}
    others = {name for name in known if name.isdigit() not in by_number} - in_this_file
    if not (new and (others := {name for name in others if known[name] == "human"})):
        return []
    if not (recorded := _recorded_decisions(new, others, context, rubric, dimension)):
        doubt = f"{_TWO_NAMES} If these are the same people as before, they now count twice."
        return [doubt + remedy(Option("aliases"), " joins them.")]
    recorded_names: dict[str, str] = {}
    for name, decisions in new.items():
        standing = {paper: decision for paper, decision in decisions.items() if decision}
        matches = [other for other, theirs in recorded.items() if theirs == standing]
        if len(matches) != 1 or matches[0] in recorded_names.values():
            raise InvalidInput(
                f"{_TWO_NAMES} This file has "
                f"{some_of([*new])}, and these papers have votes by "
                f"{some_of([*recorded])}. One person under two names would count twice."
                + remedy(
                    "Say who each is, as in ", Option("aliases", f"{name}={min(recorded)}"), "."
                )
            )
        recorded_names[name] = matches[0]
    for vote in without_alias:
        vote.names = (
            (recorded_names[vote.names[0]],) if vote.names[0] in recorded_names else vote.names
        )
    return [
        f"Rater {name!r} was taken to be {other!r}, whose votes are the very same."
        for name, other in recorded_names.items()
    ]


def _recorded_decisions(
    new: Decisions, raters: set[str], context: Context, rubric: str, dimension: str
) -> Decisions:
    """Those raters' recorded votes on the same papers, if they came from one of Rayyan's files."""
    recorded: Decisions = defaultdict(dict)
    for item in context.stored_items(
        rubric, {paper for decisions in new.values() for paper in decisions}
    ):
        records = {record.origin for record in item.latest.found or ()}
        for name in raters & item.latest.raters.keys():
            rater = item.latest.raters[name]
            score = rater.current.scores.get(dimension)
            origins = {rating.origin for rating in rater.ratings if rating.origin}
            if score is not None and (origins if name.isdigit() else origins & records):
                recorded[name][item.id] = label_text(score)
    return recorded
