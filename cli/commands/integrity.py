"""Commands that check and repair."""

import sys

from verdict_ledger.cli.app import CHECK_FAILED, App, command


@command()
def verify(app: App) -> None:
    """Check the log's seals, and the projections against it.

    Exits 3 if anything is wrong.
    """
    from verdict_ledger.cli.render.integrity import show_verification

    with app.progress("Verifying") as progress:
        result = app.ledger.verify(progress=progress)
    app.show(result, show_verification)
    if not result.ok:
        sys.exit(CHECK_FAILED)


@command()
def rebuild(app: App) -> None:
    """Make every projection again from the events."""
    from verdict_ledger.cli.render.integrity import show_rebuilt

    with app.progress("Rebuilding") as progress:
        result = app.ledger.rebuild(progress=progress)
    app.show(result, show_rebuilt)


COMMANDS = [verify, rebuild]
