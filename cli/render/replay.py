"""Printing a replay."""

from verdict_ledger.cli.render import terminal as out
from verdict_ledger.projections.agreement.sentences import interval, number
from verdict_ledger.projections.replay import sentences
from verdict_ledger.projections.replay.report import Replay


def show_replay(replay: Replay, most: int = 50) -> None:
    out.bold(
        f"Replay against version {replay.version} of {replay.rubric}, as of position "
        f"{replay.as_of}. Nothing was recorded."
    )
    out.indented(*sentences.changes(replay), *sentences.wording(replay.reworded, replay.trial))
    show_effect(replay, most)


def show_effect(replay: Replay, most: int) -> None:
    """Print the effect on statuses, agreement and gaps. Dry runs use this too."""
    for caution in replay.cautions:
        out.field("Caution", caution.text)
    out.say()
    counts = sentences.statuses(replay.before, replay.after)
    out.table(["status", "before", "after"], counts, right=(1, 2))
    out.heading(sentences.summary(replay))
    out.table(
        [], ((f.item, f"{f.before} -> {f.after}", f.reason) for f in replay.flips[:most]), indent=2
    )
    out.say_more(len(replay.flips) - most)
    if replay.flags_raised or replay.flags_closed:
        out.indented(sentences.flag_counts(replay.flags_raised, replay.flags_closed))
    _show_items(sentences.needs_rerating(replay), replay.needs_rerating, most)
    _show_items(sentences.legacy_verdicts(replay), replay.legacy, most)
    if replay.reconciliations:
        out.heading(sentences.reconciled_verdicts(replay))
    out.indented(
        *(
            f"{overruled.item} {sentences.overruled(overruled)}"
            for overruled in replay.overruled[:most]
        )
    )
    if effect := replay.agreement:
        out.heading(sentences.agreement_title(effect.coefficient))
        sides = (("before", effect.before), ("after", effect.after))
        out.table([], ((name, number(c.value, 3), interval(c)) for name, c in sides), indent=2)
    if replay.gaps:
        out.heading("Gaps, before and after")
        rows = (
            {
                "id": gap.id,
                "priority": f"{number(gap.priority_before, 3)} -> {number(gap.priority_after, 3)}",
                "approved": f"{gap.claims_before:,} -> {gap.claims_after:,}",
                "reason": f"{gap.reason_before} -> {gap.reason_after}",
            }
            for gap in replay.gaps
        )
        out.listing(rows, indent=2)


def _show_items(title: str, items: list[str], most: int) -> None:
    if items:
        out.heading(title)
        out.indented(", ".join(items[:most]) + (", ..." if len(items) > most else ""))
