"""What an erasure removed, and what it could not."""

from collections import Counter

from verdict_ledger.cli.render.terminal import paragraph, say
from verdict_ledger.domain.text import at_positions, counted
from verdict_ledger.services.erasure import Erasure

SHOWN = 30


def show_erasure(erasure: Erasure) -> None:
    done = "Would erase" if erasure.dry_run else "Erased"
    say(f"{done} {counted(erasure.texts, 'text')} from {counted(erasure.events, 'event')}.")
    for event in erasure.erased[:SHOWN]:
        counts = Counter(map(_plainly, event.fields))
        fields = [name if count == 1 else f"{name} ({count})" for name, count in counts.items()]
        paragraph(f"{event.position}  {event.stream}  {event.type}: {', '.join(fields)}", "  ")
    if more := len(erasure.erased[SHOWN:]):
        say(f"  ... and {more:,} more. --json lists them all.")
    if erasure.beyond_reach:
        paragraph(
            f"Beyond reach: the text {at_positions(erasure.beyond_reach, SHOWN)} was recorded in "
            "format 1, where it is inside the hash. It is still there; see docs/erasure.md."
        )
    if erasure.in_names:
        paragraph(
            f"Beyond reach: {at_positions(erasure.in_names, SHOWN)} it is part of an id, handle, "
            "tag, label, rubric, file name or column heading. Those cannot be erased."
        )
    if erasure.texts and not erasure.dry_run:
        paragraph(
            "Earlier backups, receipts and exports still hold it, and so may the server's old "
            "files: see docs/erasure.md."
        )


def _plainly(field: str) -> str:
    if field.startswith("provenance."):
        return "reply" if field.endswith(".reply") else "prompt"
    return "wording" if field.startswith("entries.") else field.removeprefix("content.")
