"""The `vledger` command."""

import io
import signal
import sys

import click

from verdict_ledger.adapters.gc_tuning import collect_less_often
from verdict_ledger.cli.app import Group
from verdict_ledger.cli.commands import (
    demo,
    files,
    integrity,
    items,
    judging,
    measures,
    proofs,
    reading,
    rounds,
    rubrics,
    senate,
    validation,
    watch,
    web,
    work,
    write_up,
)


@click.group(cls=Group, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="verdict-ledger", prog_name="vledger")
def vledger() -> None:
    """Record how claims and answers were judged, explain each decision, and watch agreement.

    New here? Run `vledger demo`.
    """


for module in (
    demo,
    files,
    items,
    judging,
    rounds,
    work,
    validation,
    reading,
    measures,
    write_up,
    rubrics,
    senate,
    watch,
    web,
    proofs,
    integrity,
):
    for command in module.COMMANDS:
        vledger.add_command(command)


def main() -> None:
    # Unwinding, and not dying on the spot, rolls back and stops a private server.
    for number in [known for known in signal.Signals if known.name in ("SIGTERM", "SIGHUP")]:
        if signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, lambda number, frame: sys.exit(128 + number))
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    collect_less_often()
    vledger(prog_name="vledger")
