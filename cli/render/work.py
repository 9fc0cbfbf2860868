"""Progress, finishing, and a leaver's ratings."""

from collections import defaultdict

from verdict_ledger.cli.render.terminal import field, heading, paragraph, say, some, table
from verdict_ledger.domain.text import counted, listed
from verdict_ledger.projections.rounds.sentences import NOTHING_TO_RATE
from verdict_ledger.projections.work.progress import ReviewProgress
from verdict_ledger.services.leaving import Withdrawal
from verdict_ledger.services.work import Finished


def show_progress(found: ReviewProgress) -> None:
    if not found.stages:
        say(NOTHING_TO_RATE)
    table(
        ["stage", "items", "to rate", "ratings needed", "to reconcile", "to advance"],
        (
            [
                s.rubric,
                *_whole(s.items, s.to_rate, s.ratings_needed, s.to_reconcile),
                f"{s.to_advance:,}" if s.follows else None,
            ]
            for s in found.stages
        ),
        right=range(1, 6),
    )
    if found.rounds:
        heading("Open rounds")
    table(
        ["round", "stage", "items", "to rate", "ratings needed", "raters"],
        (
            [
                r.round,
                r.rubric,
                *_whole(r.items, r.to_rate, r.ratings_needed),
                listed(r.raters) or "anyone",
            ]
            for r in found.rounds
        ),
        right=range(2, 5),
    )
    if found.raters:
        heading("Raters")
    table(
        ["rater", "stage", "rated", "can take", "finished"],
        (
            [r.rater, r.rubric, *_whole(r.rated, r.can_take), "yes" * r.finished]
            for r in found.raters
        ),
        right=(2, 3),
    )


def _whole(*counts: int) -> list[str]:
    return [f"{count:,}" for count in counts]


def show_finished(done: Finished) -> None:
    if done.recorded:
        paragraph(
            f"Recorded at position {done.position}: {done.rater} has finished. They are no "
            "longer blind to totals, and their later ratings are marked as not blind."
        )
    else:
        paragraph(f"{done.rater} had already finished, so nothing was recorded.")


def show_withdrawal(done: Withdrawal) -> None:
    if not done.ratings:
        paragraph(f"{done.rater} has no rating to withdraw, so nothing was recorded.")
        return
    did, changed = ("Would withdraw", "would change") if done.dry_run else ("Withdrew", "changed")
    paragraph(
        f"{did} {counted(done.ratings, 'rating')} by {done.rater}, on "
        f"{counted(done.items, 'item')}. The status of {len(done.changes):,} {changed}."
    )
    groups = defaultdict(list)
    for change in done.changes:
        groups[change.rubric, change.before, change.after].append(change.item)
    for (rubric, before, after), items in sorted(groups.items()):
        field(rubric, f"{len(items):,} from {before} to {after}: {some(items)}")
    if done.reconciled:
        paragraph(f"The reconciliation of {counted(done.reconciled, 'item')} stands.")
    if done.dry_run:
        say("Nothing was recorded.")
