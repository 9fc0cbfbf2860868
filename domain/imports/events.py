"""Events about an import as a whole. What it recorded is in its items' streams."""

from pydantic import BaseModel, ConfigDict

from verdict_ledger.domain.erasure import blanks
from verdict_ledger.domain.record import Event

WITHDRAWALS_STREAM = "withdrawals"
REPEATS_STREAM = "repeats"


class Compared(BaseModel):
    """The comparisons between two raters that depended on a withdrawn rating.

    `raters` is in alphabetical order. `count` is the number of comparisons, and `last` is the
    position of the last one.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    rubric: str
    raters: list[str]
    count: int
    last: int


class ImportWithdrawn(Event):
    """An import is withdrawn, so what it recorded no longer counts.

    Each item that this changes gets an event of its own in the same transaction.

    - `number`: the import's number in the list of imports.
    - `items`: how many items left the ledger altogether.
    - `ratings`: how many ratings no longer count, including later ratings of those items.
    - `positions`: the import's events that are about no item, such as a catalogue.
    - `compared`: the comparisons between raters that no longer count. The drift monitors need
      these, since they do not keep single comparisons.
    """

    topic = "import.withdrawn.v1"
    free_text = {"reason": blanks.words}
    clear_text = ("files", "rubrics", "compared.*.rubric", "compared.*.raters")
    number: int
    files: list[str]
    reason: str
    rubrics: list[str]
    items: int
    ratings: int
    positions: list[int] | None = None
    compared: list[Compared] | None = None


class ImportRepeated(Event):
    """An import skipped rows that earlier imports had recorded, and so relies on those imports.

    `import_id` is the position at which the later import began. Each earlier import is named by the
    position of one of its events: in `texts` if the skipped rows gave an item's text, and in
    `others` if they gave anything else.
    """

    topic = "import.repeated.v1"
    import_id: int
    texts: list[int]
    others: list[int]
