"""The command that tells of alerts and cases."""

from contextlib import closing, suppress
from typing import Any

import click

from verdict_ledger.cli.app import App, vledger
from verdict_ledger.cli.common import option, switch


@vledger.command()
@option("--webhook URL", "Post each notice here. VLEDGER_WEBHOOK_SECRET signs it.")
@option("--name NAME", "Name its place. Otherwise each webhook has its own.")
@switch("--once", "Stop on catching up, or after 5 tries at one notice.")
def watch(app: App, once: bool, **options: Any) -> None:
    """Print a JSON line for each alert, case, ruling and lapsed certificate.

    It goes on from where the last watcher of that name or webhook stopped.
    """
    from verdict_ledger.adapters.files.output.writing import to_json

    # An interrupted single run has not caught up, so it must not look like a success.
    endings = () if once else (KeyboardInterrupt,)
    with suppress(*endings), closing(app.ledger.watch(once=once, **options)) as notices:
        for notice in notices:
            click.echo(to_json(notice, 0))
