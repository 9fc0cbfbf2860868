"""Commands that give an outsider something to check."""

import sys
from typing import Any

import click

from verdict_ledger.cli import common, render
from verdict_ledger.cli.app import CHECK_FAILED, TOO_LITTLE_DATA, App, check_new_file, end, vledger
from verdict_ledger.cli.common import option, switch
from verdict_ledger.cli.render.terminal import safe


def _write_proof(app: App, answer: object, content: bytes, output: str | None, advice: str) -> None:
    """Write to the file or to standard output. Advice goes to standard error, for piping."""
    if output:
        app.write(output, content)
    if app.json:
        app.print_json(answer)
    else:
        click.echo(b"" if output else content, nl=False)
        click.echo(safe(advice, lines=True), err=True)


@vledger.command()
@common.output
@switch("--new-key", "Replace a lost key. Earlier checkpoints still verify.")
def checkpoint(app: App, output: str | None, new_key: bool) -> None:
    """Sign a fingerprint of the log, for someone else to keep.

    `verify --checkpoint` later proves that those events have not changed. The first use makes a
    key, in the folder VLEDGER_KEYS or your configuration folder. An existing file is never
    replaced.

    \b
    vledger checkpoint -o march.checkpoint
    """
    check_new_file(output, "an earlier checkpoint, which cannot be signed again")
    signed = app.ledger.checkpoint(new_key=new_key)
    advice = f"Signed {signed.size:,} events. Publish this verifier key:\n{signed.key}"
    _write_proof(app, signed, signed.checkpoint.encode(), output, advice)


@vledger.command()
@click.argument("item")
@common.output
@option(
    "--checkpoint FILE", "Use this checkpoint, and no private key. The receipt may be incomplete."
)
@switch("--without-text", "Leave out all free text, such as notes and prompts.")
@common.item_rubric
@common.as_of
def receipt(app: App, item: str, output: str | None, **options: Any) -> None:
    """Write one file that proves an item's decision.

    ITEM is the item's id. Anyone with the ledger's verifier key can check the file, with
    `check-receipt`. An existing file is never replaced.

    \b
    vledger receipt c1 -o c1.receipt
    vledger receipt c1 --without-text -o for-journal.receipt
    """
    from verdict_ledger.adapters.files.output.writing import to_json

    check_new_file(output, "an earlier receipt")
    made = app.ledger.receipt(item, **options)
    advice = "Check it with `vledger check-receipt FILE --key KEY`; `checkpoint` shows the key."
    if options["checkpoint"]:
        advice = f"It leaves out whatever came after the checkpoint that you gave.\n{advice}"
    if made.as_of is not None:
        advice = (
            f"This receipt is as of position {made.as_of:,}, and shows nothing later.\n{advice}"
        )
    _write_proof(app, made, to_json(made) + b"\n", output, advice)


@vledger.command("check-receipt")
@click.argument("file")
@option("--key", "The ledger's verifier key, or a file that holds it.", required=True)
@switch("--allow-incomplete", "Exit 0 for a receipt that may be incomplete.")
@switch("--complete", "Exit 3 for a receipt that may be incomplete.")
def check_receipt(app: App, file: str, **options: Any) -> None:
    """Check a receipt, with no database.

    FILE is a file that `receipt` wrote. The command checks its signature and proofs, works the
    decision out again, and explains it. It exits 3 if the receipt fails, and 4 if it may be
    incomplete.

    \b
    vledger check-receipt c1.receipt --key ledger.pub
    """
    from verdict_ledger.ledger import Ledger

    check = Ledger.check_receipt(file, **options)
    # A hint would name a command that needs the ledger, which an outsider does not have.
    app.settings["hints"] = False
    app.show(check, render.integrity.show_receipt_check)
    if check.why is None:
        sys.exit(CHECK_FAILED)
    if not check.ok:
        end(TOO_LITTLE_DATA, f"{check.faults[0].message} Or accept it, with --allow-incomplete.")
