"""The command that reports alerts, cases and lapses as they happen."""

from contextlib import closing, suppress
from typing import Any

import click

from verdict_ledger.cli.app import App, vledger
from verdict_ledger.cli.common import option, switch


@vledger.command()
@option("--webhook URL", "Also post each notice here, signed if VLEDGER_WEBHOOK_SECRET is set.")
@option(
    "--name NAME",
    "Remember under this name how far it has got.  [default: one name for each webhook]",
)
@switch("--once", "Stop at the end of the log, or after 5 tries at one notice.")
def watch(app: App, once: bool, **options: Any) -> None:
    """Print a JSON line for each alert, case, ruling and lapse.

    It goes on from where the last watcher of that name or webhook stopped, and runs until it is
    interrupted.

    \b
    vledger watch --once
    vledger watch --webhook https://chat.example.org/hook --name chat
    """
    from verdict_ledger.adapters.files.output.writing import to_json

    # An interrupted single run has not caught up, so it must not look like a success.
    endings = () if once else (KeyboardInterrupt,)
    with suppress(*endings), closing(app.ledger.watch(once=once, **options)) as notices:
        for notice in notices:
            click.echo(to_json(notice, 0))
