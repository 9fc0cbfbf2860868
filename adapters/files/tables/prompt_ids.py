"""A table's `prompt_id` column. In many datasets it names each input, and not a judge's prompt."""

from collections import defaultdict

from verdict_ledger.adapters.files.reading import Reading
from verdict_ledger.adapters.files.tables.cells import Cells
from verdict_ledger.domain.errors import InvalidInput
from verdict_ledger.domain.items.own_calls import prompt_name
from verdict_ledger.domain.remedies import Option, remedy
from verdict_ledger.domain.text import counted

_LEAVE_OUT = remedy(
    "If it names the inputs, leave it out with ", Option("columns", "prompt_id="), "."
)
# This many ratings are enough to tell whether the column names prompts or inputs.
_SAMPLE = 50_000
# Few files hold more versions of one judge, or versions that rated fewer items each.
_MOST_VERSIONS, _FEWEST_ITEMS = 10, 5


class PromptIds:
    def __init__(self, cells: Cells, *, trusted: bool) -> None:
        """The column is `trusted` to name prompts in an export, or if the user chose it."""
        self._cells, self._at, self._trusted = cells, cells.header.fields["prompt_id"], trusted
        # By judge and model: the items and prompts that came together.
        self._pairs: dict[tuple[str, str | None], set[tuple[str, str]]] = defaultdict(set)
        self._seen = 0

    def of(self, row: list[str], item: str, judge: str, model: str | None) -> str | None:
        try:
            if not (text := self._cells.text(row[self._at], "prompt_id")):
                return None
            prompt_id = prompt_name(text)
        except InvalidInput as error:
            raise InvalidInput(error.message + _LEAVE_OUT, "prompt_id") from None
        if self._seen < _SAMPLE:
            self._seen += 1
            self._pairs[judge, model].add((item, prompt_id))
        return prompt_id

    def finish(self, reading: Reading) -> None:
        """Refuse the file if the column seems to name inputs, and add a note if it might."""
        header = self._cells.header
        heading = header.cells[self._at]
        if not self._seen:
            reading.columns.pop("prompt_id", None)
            reading.ignored_columns += [heading] * (self._at not in header.tags.values())
        for (judge, _), pairs in () if self._trusted else self._pairs.items():
            items, prompts = (len(set(column)) for column in zip(*pairs, strict=True))
            values = f"{prompts:,} values in {judge}'s ratings of {counted(items, 'item')}"
            # Prompts that are being compared rate the same items. An item has only one input.
            one_each = len(pairs) < 1.5 * items
            if one_each and prompts > max(2, min(_MOST_VERSIONS, items / _FEWEST_ITEMS)):
                raise self._cells.source.fault(
                    f"its column {heading} varies from item to item, with {values}. It would be "
                    "read as the name of the judge's prompt, and each value as another version "
                    "of the judge."
                    + _LEAVE_OUT
                    + remedy(
                        "If the judge really had so many prompts, give ",
                        Option("columns", f"prompt_id={heading}"),
                        ".",
                    )
                )
            if one_each and prompts > 1:
                reading.notes.append(
                    f"Its column {heading} has {values}, and each is another version of the judge."
                    + _LEAVE_OUT
                )
