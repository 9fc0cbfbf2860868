"""Commands for sharing out work."""

from typing import Any

from verdict_ledger.cli import common, render
from verdict_ledger.cli.app import App, vledger


@vledger.command()
@common.only_rubric
@common.as_of
def progress(app: App, **options: Any) -> None:
    """Show what is left to do, by stage, round and rater."""
    app.show(app.ledger.progress(**options), render.work.show_progress)


@vledger.command()
def finish(app: App) -> None:
    """Record that the rater named by --by has finished.

    They are then no longer blind to totals, and their later ratings are marked as not blind. It
    covers every rubric, and cannot be undone.
    """
    app.show(app.ledger.finish(), render.work.show_finished)
