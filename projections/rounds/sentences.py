"""What the terminal and the pages say about rounds and progress, as plain text."""

from verdict_ledger.domain.remedies import at_position
from verdict_ledger.domain.text import counted, listed
from verdict_ledger.projections.phrases import Facts, with_text
from verdict_ledger.projections.rounds.report import Round, how_chosen

NO_ROUNDS = "No round has been opened."
NOTHING_TO_RATE = "There is nothing to rate yet."


def round_facts(found: Round) -> Facts:
    each = counted(found.ratings, "rating")
    return with_text(
        ("Chosen", how_chosen(found)),
        ("Done", f"{found.done:,} of {len(found.remaining):,}, at {each} each"),
        ("Withdrawn", withdrawn_text(found)),
        ("Raters", listed(found.raters)),
        ("Opened", f"by {found.opened_by} " + at_position(found.position)),
        ("Reason", found.reason),
    )


def withdrawn_text(found: Round) -> str:
    if not (gone := len(found.withdrawn)):
        return ""
    was, them = ("was", "it") if gone == 1 else ("were", "them")
    return (
        f"{gone:,} of its {counted(len(found.items), 'item')} {was} withdrawn with an import, so "
        f"the round no longer waits for {them}."
    )


def in_brief(found: Round) -> str:
    return how_chosen(found) + f", less {len(found.withdrawn):,} withdrawn" * bool(found.withdrawn)
