"""What the terminal and the pages say about a replay, as plain text."""

from typing import Any

from verdict_ledger.domain.agreement.coefficients import NAMES
from verdict_ledger.domain.remedies import Job, Option, remedy
from verdict_ledger.domain.rubrics.model import Rubric
from verdict_ledger.domain.text import counted
from verdict_ledger.projections.replay.report import Overruled, Replay, TrialUsed

SAME = "The rubric is the same."


def changes(replay: Replay) -> list[str]:
    return replay.changes or [SAME]


def summary(replay: Replay) -> str:
    flips = f"{counted(len(replay.flips), 'item')} would flip, and {replay.unchanged:,} would not"
    return flips + ", if nobody rated otherwise for the new words" * bool(
        replay.reworded and not replay.trial
    )


def flag_counts(raised: int, closed: int) -> str:
    return f"Flags: {raised:,} would be raised and {closed:,} closed."


def needs_rerating(replay: Replay) -> str:
    return f"Would keep their version until re-rated: {len(replay.needs_rerating):,}"


def legacy_verdicts(replay: Replay) -> str:
    return f"Legacy verdicts that stand: {len(replay.legacy):,}"


def reconciled_verdicts(replay: Replay) -> str:
    return f"Verdicts stated by a reconciler, which stand: {replay.reconciliations:,}"


def overruled(reconciled: Overruled) -> str:
    """The text that follows an item's id. A page makes the id a link."""
    return f"stays {reconciled.verdict}, though its scores would say {reconciled.scores_say}."


def agreement_title(coefficient: str) -> str:
    return f"{NAMES[coefficient]} on the verdict"


def wording(reworded: int, trial: TrialUsed | None) -> list[str]:
    """Sentences on a trial that was used, and on rewording, whose effect scores cannot show."""
    sentences: list[str] = []
    if trial:
        rest = f" It has none for {trial.uncovered:,} more, which keep their scores." * bool(
            trial.uncovered
        )
        sentences.append(
            f"The trial {trial.trial} takes the place of {trial.judge} on "
            f"{counted(trial.items, 'item')}.{rest}"
        )
    if trial and not trial.same_words:
        sentences.append(
            "It is not recorded as having read this rubric's words, so it may not show "
            "their effect."
        )
    if reworded:
        ratings = counted(reworded, "other rating" if trial else "rating")
        given = f"{ratings} {'was' if reworded == 1 else 'were'} given"
        named, again = Option("trial", "NAME"), Job("round open", Option("again"))
        tried = Job("judge", named, Option("candidate", "FILE"))
        judges = remedy("To measure it for a judge, run ", tried, " and replay with ", named, ".")
        people = remedy("For people, use ", again, " after adopting it.")
        sentences.append(
            f"{given} under other words. Scores alone cannot show the effect of rewording."
            + ("" if trial else judges)
            + people
        )
    return sentences


def wording_as_proposed(replay: dict[str, Any]) -> list[str]:
    trial = replay.get("trial")
    return wording(replay.get("reworded", 0), trial and TrialUsed(**trial))


def statuses(before: dict[str, int], after: dict[str, int]) -> list[tuple[str, int, int]]:
    return [(name, before.get(name, 0), after.get(name, 0)) for name in sorted(before | after)]


def new_words(old: Rubric, new: Rubric) -> list[tuple[str, str, str]]:
    """Each description that changes: what it describes, its old text and its new text."""
    was, now = _words(old), _words(new)
    places = [place for place in now | was if place[0] in (None, *new.dimensions)]
    return [
        (", ".join(filter(None, place)) or "The rubric", was.get(place, ""), now.get(place, ""))
        for place in places
        if was.get(place, "") != now.get(place, "")
    ]


def _words(rubric: Rubric) -> dict[tuple[str | None, str | None], str]:
    words: dict[tuple[str | None, str | None], str] = {(None, None): rubric.description or ""}
    for name, spec in rubric.dimensions.items():
        words[name, None] = spec.description or ""
        words |= {(name, label): text for label, text in spec.levels.items()}
    return words
