"""A replay."""

import click

from verdict_ledger.cli.render.terminal import field, heading, paragraph, say, say_more, table
from verdict_ledger.projections.agreement.sentences import interval, number
from verdict_ledger.projections.replay import sentences
from verdict_ledger.projections.replay.report import Replay


def show_replay(replay: Replay, most: int = 50) -> None:
    click.secho(
        f"Replay against version {replay.version} of {replay.rubric}, as of position "
        f"{replay.as_of}. Nothing was recorded.",
        bold=True,
    )
    for change in sentences.changes(replay):
        paragraph(change, "  ")
    for note in sentences.wording(replay.reworded, replay.trial):
        paragraph(note, "  ")
    for caution in replay.cautions:
        field("Caution", caution.text)
    say()
    counts = sentences.statuses(replay.before, replay.after)
    table(["status", "before", "after"], counts, right=(1, 2))
    heading(sentences.summary(replay))
    table(
        [], ((f.item, f"{f.before} -> {f.after}", f.reason) for f in replay.flips[:most]), indent=2
    )
    say_more(len(replay.flips) - most)
    if replay.flags_raised or replay.flags_closed:
        paragraph(sentences.flag_counts(replay.flags_raised, replay.flags_closed), "  ")
    _show_items(sentences.needs_rerating(replay), replay.needs_rerating, most)
    _show_items(sentences.legacy_verdicts(replay), replay.legacy, most)
    if replay.reconciliations:
        heading(sentences.reconciled_verdicts(replay))
    for one in replay.overruled[:most]:
        paragraph(f"{one.item} {sentences.overruled(one)}", "  ")
    if effect := replay.agreement:
        heading(sentences.agreement_title(effect.coefficient))
        sides = (("before", effect.before), ("after", effect.after))
        table([], ((name, number(c.value, 3), interval(c)) for name, c in sides), indent=2)
    if replay.gaps:
        heading("Gaps, before and after")
        table(
            ["id", "priority", "approved", "reason"],
            (
                (
                    gap.id,
                    f"{number(gap.priority_before, 3)} -> {number(gap.priority_after, 3)}",
                    f"{gap.claims_before:,} -> {gap.claims_after:,}",
                    f"{gap.reason_before} -> {gap.reason_after}",
                )
                for gap in replay.gaps
            ),
            indent=2,
        )


def _show_items(title: str, items: list[str], most: int) -> None:
    if items:
        heading(title)
        paragraph(", ".join(items[:most]) + (", ..." if len(items) > most else ""), "  ")
