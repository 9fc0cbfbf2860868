"""Commands for sharing out work."""

from typing import Any

from verdict_ledger.cli import render
from verdict_ledger.cli.app import App, as_of_option, command, only_rubric_option


@command()
@only_rubric_option
@as_of_option
def progress(app: App, **options: Any) -> None:
    """Show what is left to do, by stage, round and rater."""
    app.show(app.ledger.progress(**options), render.work.show_progress)


@command()
def finish(app: App) -> None:
    """Record that the rater named by --by has finished.

    They are then no longer blind to totals, and their later ratings are marked as not blind. It
    covers every rubric, and cannot be undone.
    """
    app.show(app.ledger.finish(), render.work.show_finished)


COMMANDS = [progress, finish]
