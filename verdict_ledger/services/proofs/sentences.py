"""What the terminal and the pages say of a receipt whose proofs hold."""

from verdict_ledger.domain.text import counted
from verdict_ledger.services.proofs.receipts import ReceiptCheck

MAY_BE_INCOMPLETE = (
    "This receipt may be incomplete: its checkpoint was not signed for it, so later events may "
    "have been left out."
)


def receipt_cautions(check: ReceiptCheck) -> list[str]:
    cautions = []
    if check.text_withheld:
        cautions.append("This receipt's text was withheld, and reads [erased].")
    if check.texts_missing:
        how = "erased from the ledger" if check.complete else "erased, or left out of this receipt"
        cautions.append(f"It lacks {counted(check.texts_missing, 'text')}, {how}.")
    if not check.complete:
        cautions.append(MAY_BE_INCOMPLETE)
    if check.as_of is not None:
        claim = "is" if check.complete else "claims to be"
        cautions.append(f"It {claim} as of event {check.as_of:,}, and shows nothing after that.")
    return cautions


def receipt_holds(check: ReceiptCheck) -> str:
    end = check.as_of or check.size
    vouched = f" The signer vouches that they are all of the item's up to event {end:,}."
    opening = "OK: these" if check.complete else "These"
    return (
        f"{opening} events are in the log {check.origin}, as signed at {check.size:,} events, and "
        f"they give the decision below.{vouched * check.complete}"
    )
