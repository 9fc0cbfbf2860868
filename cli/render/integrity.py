"""The results of checks and repairs."""

import click

from verdict_ledger.adapters.files.proofs.archive import Archive
from verdict_ledger.cli.render.terminal import hints_off, paragraph, say
from verdict_ledger.cli.render.why import show_why
from verdict_ledger.domain.text import counted
from verdict_ledger.services.integrity.rebuild import Rebuilt
from verdict_ledger.services.integrity.verify import Verification
from verdict_ledger.services.proofs.receipts import ReceiptCheck


def show_verification(result: Verification) -> None:
    if last := result.text_withheld_to:
        paragraph(f"This ledger is from a copy whose text was withheld, up to position {last:,}.")
    if not result.ok:
        click.secho("Verification FAILED.", fg="red", bold=True)
        for fault in result.faults:
            paragraph(fault.message, "  ")
    elif result.events:
        say(
            f"OK: {counted(result.events, 'event')} match their seals, "
            "and the projections follow from them."
        )
        for size in result.extends:
            say(f"The log extends the signed checkpoint of {counted(size, 'event')}.")
        say(f"Root: {result.root}")
    else:
        say(
            "This ledger has no events, so there was nothing to check. Are --db and --ledger right?"
        )


def show_rebuilt(result: Rebuilt) -> None:
    changed = (
        f"{counted(result.corrected, 'row')} changed" if result.corrected else "Nothing changed"
    )
    if result.mended and not result.corrected:
        changed = "No row changed"
    say(f"Rebuilt the projections from {counted(result.events, 'event')}. {changed}.")
    for damage in result.mended:
        paragraph(damage, "Mended: ")


def show_archive(done: str, archive: Archive) -> None:
    if archive.text_withheld:
        say("This copy's text is withheld, and reads [erased].")
    say(f"{done} {counted(archive.events, 'event')}.\nRoot: {archive.root}")


def show_receipt_check(check: ReceiptCheck) -> None:
    if check.why is None:
        click.secho("The receipt FAILS.", fg="red", bold=True)
        for fault in check.faults:
            paragraph(fault.message, "  ")
        return
    cautions = []
    if check.text_withheld:
        cautions.append("This receipt's text was withheld, and reads [erased].")
    if check.texts_missing:
        how = "erased from the ledger" if check.complete else "erased, or left out of this receipt"
        cautions.append(f"It lacks {counted(check.texts_missing, 'text')}, {how}.")
    if not check.complete:
        cautions.append(
            "This receipt may be incomplete: its checkpoint was not signed for it, so later events "
            "may have been left out."
        )
    if check.as_of is not None:
        claim = "is" if check.complete else "claims to be"
        cautions.append(f"It {claim} as of position {check.as_of:,}, and shows nothing after that.")
    if cautions:
        click.secho(" ".join(cautions), fg="yellow", bold=True)
    end = check.as_of or check.size
    whole = f" The signer vouches that they are all of the item's up to position {end:,}."
    paragraph(
        f"OK: these events are in the log {check.origin}, as signed at {check.size:,} events, and "
        f"they give the decision below.{whole * check.complete}"
    )
    say()
    with hints_off():
        show_why(check.why)
