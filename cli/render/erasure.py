"""What an erasure removed, and what it could not."""

from verdict_ledger.cli.render.terminal import indented, paragraph, say
from verdict_ledger.domain.text import at_positions
from verdict_ledger.services import erasure_sentences as sentences
from verdict_ledger.services.erasure import Erasure
from verdict_ledger.services.erasure_sentences import SHOWN


def show_erasure(erasure: Erasure) -> None:
    say(sentences.totals(erasure))
    for event in erasure.erased[:SHOWN]:
        where = f"{event.position}  {event.stream}  {event.type}"
        indented(f"{where}: {sentences.fields_of(event)}")
    if more := len(erasure.erased[SHOWN:]):
        say(f"  ... and {more:,} more. --json lists them all.")
    if erasure.beyond_reach:
        paragraph(f"{sentences.beyond_reach(erasure)}; see docs/reference/erasure.md.")
    if erasure.in_names:
        paragraph(
            f"Beyond reach: {at_positions(erasure.in_names, SHOWN)} it is part of an id, handle, "
            "tag, label, rubric, file name or column heading. Those cannot be erased."
        )
    if erasure.dry_run and not (erasure.texts or erasure.beyond_reach or erasure.in_names):
        paragraph(f"{sentences.UNFINISHED}. Without --dry-run, this would finish it.")
    if erasure.cleared:
        paragraph(f"{sentences.CLEARED}.")
    if erasure.to_clear:
        paragraph(f"{sentences.TO_CLEAR}:")
        for statement in erasure.to_clear:
            say(f"  {statement}")
    if erasure.texts and not erasure.dry_run:
        paragraph(f"{sentences.KEPT_ELSEWHERE}: see docs/reference/erasure.md.")
