"""What the terminal and the pages say about rounds and progress, as plain text."""

from verdict_ledger.domain.text import counted, listed
from verdict_ledger.projections.phrases import Facts, with_text
from verdict_ledger.projections.rounds.report import Round, how_chosen

NO_ROUNDS = "No round has been opened."
NOTHING_TO_RATE = "There is nothing to rate yet."


def round_facts(found: Round) -> Facts:
    each = counted(found.ratings, "rating")
    return with_text(
        ("Chosen", how_chosen(found)),
        ("Done", f"{found.done:,} of {len(found.items):,}, at {each} each"),
        ("Raters", listed(found.raters)),
        ("Opened", f"by {found.opened_by} at position {found.position}"),
        ("Reason", found.reason),
    )
