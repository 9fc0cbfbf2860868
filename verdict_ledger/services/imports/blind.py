"""What a blind rater may import or withdraw: items, but nothing that has a rating.

An import's report says which rows are duplicates or are refused. For ratings, that would tell a
blind rater what the ledger holds.
"""

from verdict_ledger.adapters.files.formats.registry import SEARCHES
from verdict_ledger.adapters.files.reading import Context, Reading
from verdict_ledger.adapters.files.scratch.spool import Spool
from verdict_ledger.adapters.files.tagging import TagOptions
from verdict_ledger.domain.errors import Forbidden
from verdict_ledger.domain.governance import Governance
from verdict_ledger.domain.items.commands import Find, Submit
from verdict_ledger.domain.rubrics.stages import stages_before
from verdict_ledger.projections.withdrawals.imports import ListedImport

ONLY_ITEMS = (
    "You rate blind, and importing ratings, tags or a later stage's items would show which of "
    "them the ledger holds already. So until you have finished rating, you can import only "
    "search results and items. An admin who does not rate can import the rest."
)
# The formats whose readers never look at the ledger's ratings.
_SAFE_FORMATS = {*SEARCHES, "table", "label-studio", "catalogue"}


def check_before_reading(context: Context) -> None:
    options = context.options
    _refuse_if(
        options.wide
        or options.tags != TagOptions()
        or (options.round, options.trial, options.system) != (None, None, None)
        or set(context.formats) - _SAFE_FORMATS
    )


def check_reading(reading: Reading) -> None:
    _refuse_if(reading.repeats or reading.invalid["ratings"] or reading.invalid["tags"])


def check_commands(commands: Spool, context: Context) -> None:
    _refuse_if(
        not all(isinstance(command, Submit | Find) for command in commands)
        or any(context.versions(rubric)[-1].rubric.follows for rubric in commands.rubrics)
    )


def check_withdrawal(chosen: ListedImport, governance: Governance) -> None:
    """Refuse a withdrawal that involves ratings.

    A blind rater could not be shown its effect, and the items that returned to their queue would
    hint at what others had rated.
    """
    if chosen.ratings or any(stages_before(rubric, governance) for rubric in chosen.rubrics):
        raise Forbidden(
            f"You rate blind, and import {chosen.number} has ratings or a later stage's items. "
            "Until you have finished rating, you can withdraw only search results and items. An "
            "admin who does not rate can withdraw the rest."
        )


def _refuse_if(would_reveal_ratings: object) -> None:
    if would_reveal_ratings:
        raise Forbidden(ONLY_ITEMS)
