"""Comparing a screening tool's export with earlier ones. Its votes have no dates to order them."""

from collections.abc import Iterator
from dataclasses import replace

from verdict_ledger.adapters.files.reading import Context, Reading
from verdict_ledger.domain.items.commands import Rate
from verdict_ledger.domain.items.duplicates import is_already_imported
from verdict_ledger.domain.items.state import Item, Rater
from verdict_ledger.domain.remedies import Job, Option, remedy
from verdict_ledger.domain.rubrics.model import label_text
from verdict_ledger.domain.text import counted


def compare_with_earlier(votes: Reading, papers: set[str], context: Context, rubric: str) -> None:
    """Find the votes that were changed back, and those that were cleared.

    A vote that is as it was two exports ago looks like a repeat. It counts as new if the file has
    any other new vote, since that shows the file to be the later one.
    """
    commands = list(votes.commands)
    last = {(c.item, c.rater): c for c in commands if isinstance(c, Rate)}
    raters = {rater for _, rater in last}
    votes.commands = commands
    if raters.isdisjoint(context.known_raters(rubric)):
        return
    repeats, changed_back, cleared = 0, list[tuple[Rate, int]](), []
    for item in context.stored_items(rubric, papers):
        for rater in _imported(item, raters):
            if (command := last.get((item.id, rater.name))) is None:
                cleared.append(item.id)
            elif is_already_imported(item, command):
                repeats += 1
                if _differs(command, rater):
                    changed_back.append((command, len(item.records) + 1))
    if changed_back and repeats == len(last):
        votes.notes.append(
            f"It has nothing new, so it was taken for an earlier export. Its raters have since "
            f"changed {counted(len(changed_back), 'vote')}, as on {changed_back[0][0].item}."
            + remedy("If it is the latest export, give a label that is new as ", Option("run"), ".")
        )
        return
    for command, occurrence in changed_back:
        assert command.origin is not None
        command.origin = replace(command.origin, occurrence=occurrence)
    if cleared:
        votes.notes.append(
            f"It lacks {counted(len(cleared), 'vote')} that its raters gave before, as on "
            f"{cleared[0]}. Those stay." + remedy("Take one back with ", Job("retract"), ".")
        )


def _imported(item: Item, names: set[str]) -> Iterator[Rater]:
    raters = (item.latest.raters[name] for name in sorted(names & item.latest.raters.keys()))
    return (rater for rater in raters if any(rating.origin for rating in rater.ratings))


def _differs(command: Rate, rater: Rater) -> bool:
    """Whether a vote differs from the rater's last imported one.

    Ratings given in the ledger itself are ignored, so that an import does not undo a correction.
    """
    latest = next(rating for rating in reversed(rater.ratings) if rating.origin)
    return command.scores != {name: label_text(s) for name, s in latest.event.scores.items()}
