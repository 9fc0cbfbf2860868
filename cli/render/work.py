"""The terminal output of `progress` and `finish`."""

from verdict_ledger.cli.render.terminal import heading, paragraph, say, table
from verdict_ledger.domain.text import counted, listed
from verdict_ledger.projections.rounds.sentences import NOTHING_TO_RATE
from verdict_ledger.projections.work.progress import ReviewProgress
from verdict_ledger.services.work import Finished


def show_progress(found: ReviewProgress) -> None:
    if not found.stages:
        say(NOTHING_TO_RATE)
    table(
        ["stage", "items", "to rate", "ratings needed", "to reconcile", "to advance"],
        (
            [
                s.rubric,
                *_with_commas(s.items, s.to_rate, s.ratings_needed, s.to_reconcile),
                f"{s.to_advance:,}" if s.follows else None,
            ]
            for s in found.stages
        ),
        right=range(1, 6),
    )
    if suspects := sum(stage.suspects for stage in found.stages):
        say()
        say(f"Suspected duplicates: {counted(suspects, 'pair')}. See: vledger duplicates list")
    if found.rounds:
        heading("Open rounds")
    table(
        ["round", "stage", "items", "to rate", "ratings needed", "raters"],
        (
            [
                r.round,
                r.rubric,
                f"{r.items:,}" + f" ({r.withdrawn:,} withdrawn)" * bool(r.withdrawn),
                *_with_commas(r.to_rate, r.ratings_needed),
                listed(r.raters) or "anyone",
            ]
            for r in found.rounds
        ),
        right=range(2, 5),
    )
    if found.raters:
        heading("Raters")
    table(
        ["rater", "stage", "rated", "can take", "finished", "suspended"],
        (
            [
                r.rater,
                r.rubric,
                *_with_commas(r.rated, r.can_take),
                "yes" * r.finished,
                "yes" * r.suspended,
            ]
            for r in found.raters
        ),
        right=(2, 3),
    )


def _with_commas(*counts: int) -> list[str]:
    return [f"{count:,}" for count in counts]


def show_finished(done: Finished) -> None:
    stage = done.rubric or "every stage"
    if done.recorded:
        paragraph(
            f"Recorded at position {done.position}: {done.rater} has finished {stage}. They are no "
            "longer blind there, and their later ratings are marked as not blind."
        )
    else:
        paragraph(f"{done.rater} had already finished {stage}, so nothing was recorded.")
