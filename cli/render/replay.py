"""A replay."""

import click

from verdict_ledger.cli.render.agreement import interval
from verdict_ledger.cli.render.terminal import heading, number, paragraph, say, table
from verdict_ledger.domain.agreement.coefficients import NAMES
from verdict_ledger.domain.text import counted
from verdict_ledger.projections.replay.report import Replay


def show_replay(replay: Replay, most: int = 50) -> None:
    click.secho(
        f"Replay against version {replay.version} of {replay.rubric}, as of position "
        f"{replay.as_of}. Nothing was recorded.",
        bold=True,
    )
    for change in replay.changes or ["The rubric is the same."]:
        paragraph(change, "  ")
    say()
    counts = (
        (status, replay.before.get(status, 0), replay.after.get(status, 0))
        for status in sorted(replay.before | replay.after)
    )
    table(["status", "before", "after"], counts, right=(1, 2))
    heading(f"{counted(len(replay.flips), 'flip')}, {replay.unchanged:,} unchanged")
    table(
        [], ((f.item, f"{f.before} -> {f.after}", f.reason) for f in replay.flips[:most]), indent=2
    )
    if len(replay.flips) > most:
        say(f"  ... and {len(replay.flips) - most:,} more; --json lists them all.")
    if replay.flags_raised or replay.flags_closed:
        say(f"  Flags: {replay.flags_raised:,} would be raised and {replay.flags_closed:,} closed.")
    _show_items("Would keep their version until re-rated", replay.needs_rerating, most)
    _show_items("Legacy verdicts that stand", replay.legacy, most)
    if replay.reconciliations:
        heading(f"Reconciled verdicts that stand: {replay.reconciliations:,}")
    for one in replay.overruled[:most]:
        paragraph(f"{one.item} stays {one.verdict}, though its scores say {one.scores_say}.", "  ")
    if effect := replay.agreement:
        heading(f"{NAMES[effect.coefficient]} on the verdict")
        sides = (("before", effect.before), ("after", effect.after))
        table([], ((name, number(c.value, 3), interval(c)) for name, c in sides), indent=2)
    if replay.gaps:
        heading("Gap priorities")
        table(
            ["id", "before", "after", "reason after"],
            (
                (
                    gap.id,
                    number(gap.priority_before, 3),
                    number(gap.priority_after, 3),
                    gap.reason_after,
                )
                for gap in replay.gaps
            ),
            right=(1, 2),
            indent=2,
        )


def _show_items(title: str, items: list[str], most: int) -> None:
    if items:
        heading(f"{title}: {len(items):,}")
        paragraph(", ".join(items[:most]) + (", ..." if len(items) > most else ""), "  ")
