"""Events about a whole import. What it recorded is in its items' streams."""

from pydantic import BaseModel, ConfigDict

from verdict_ledger.domain.erasure import blanks
from verdict_ledger.domain.record import Event

WITHDRAWALS_STREAM = "withdrawals"
REPEATS_STREAM = "repeats"


class Compared(BaseModel):
    """Two raters' comparisons that rested on a withdrawn rating."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    rubric: str
    # In alphabetical order.
    raters: list[str]
    count: int
    # The position of the last of them.
    last: int


class ImportWithdrawn(Event):
    """Each item that it changes has an event of its own, recorded in the same transaction."""

    topic = "import.withdrawn.v1"
    free_text = {"reason": blanks.words}
    clear_text = ("files", "rubrics", "compared.*.rubric", "compared.*.raters")
    number: int
    files: list[str]
    reason: str
    rubrics: list[str]
    # How many items left altogether, and how many ratings went, later ones included.
    items: int
    ratings: int
    # Its events that are about no item, such as a catalogue.
    positions: list[int] | None = None
    # For the drift monitors, which keep no single comparison.
    compared: list[Compared] | None = None


class ImportRepeated(Event):
    """An import skipped rows that earlier imports had recorded, so it relies on those."""

    topic = "import.repeated.v1"
    import_id: int
    # For each such import, the position of one of its events: under `texts` if the rows gave an
    # item's text, and under `others` if they gave anything else.
    texts: list[int]
    others: list[int]
