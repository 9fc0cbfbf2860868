"""The results of checks and repairs."""

from verdict_ledger.adapters.files.proofs.archive import Archive
from verdict_ledger.cli.render.terminal import bold, indented, paragraph, say
from verdict_ledger.cli.render.why import show_why
from verdict_ledger.domain.text import counted
from verdict_ledger.services.integrity.rebuild import Rebuilt
from verdict_ledger.services.integrity.verify import Verification
from verdict_ledger.services.proofs.receipts import ReceiptCheck
from verdict_ledger.services.proofs.sentences import receipt_cautions, receipt_holds


def show_verification(result: Verification) -> None:
    if last := result.text_withheld_to:
        paragraph(f"This ledger is from a copy whose text was withheld, up to position {last:,}.")
    if not result.ok:
        bold("Verification FAILED.", "red")
        indented(*(fault.message for fault in result.faults))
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
    if result.corrected:
        changed = f"{counted(result.corrected, 'row')} changed"
    else:
        changed = "No row changed" if result.mended else "Nothing changed"
    say(f"Rebuilt the projections from {counted(result.events, 'event')}. {changed}.")
    for damage in result.mended:
        paragraph(damage, "Mended: ")


def show_archive(verb: str, archive: Archive) -> None:
    if archive.text_withheld:
        say("This copy's text is withheld, and reads [erased].")
    say(f"{verb} {counted(archive.events, 'event')}.\nRoot: {archive.root}")


def show_receipt_check(check: ReceiptCheck) -> None:
    if check.why is None:
        bold("The receipt FAILS.", "red")
        indented(*(fault.message for fault in check.faults))
        return
    if cautions := receipt_cautions(check):
        bold(" ".join(cautions), "yellow")
    paragraph(receipt_holds(check))
    say()
    show_why(check.why)
