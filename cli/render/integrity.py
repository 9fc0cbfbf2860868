"""The results of checks and repairs."""

import click

from verdict_ledger.cli.render.terminal import paragraph, say
from verdict_ledger.domain.text import counted
from verdict_ledger.jobs.rebuild import Rebuilt
from verdict_ledger.jobs.verify import Verification


def show_verification(result: Verification) -> None:
    if not result.ok:
        click.secho("Verification FAILED.", fg="red", bold=True)
        for fault in result.faults:
            paragraph(fault.message, "  ")
    elif result.events:
        say(
            f"OK: {counted(result.events, 'event')} match their seals, "
            "and the projections follow from them."
        )
        say(f"Root: {result.root}")
    else:
        say(
            "This ledger has no events, so there was nothing to check. Are --db and --ledger right?"
        )


def show_rebuilt(result: Rebuilt) -> None:
    changed = (
        f"{counted(result.corrected, 'row')} changed" if result.corrected else "Nothing changed"
    )
    say(f"Rebuilt the projections from {counted(result.events, 'event')}. {changed}.")
