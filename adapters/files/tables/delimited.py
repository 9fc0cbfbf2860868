"""CSV, TSV and similar text, as numbered rows of cells."""

import csv
import re
from collections.abc import Iterator
from functools import cached_property
from itertools import chain, islice

from verdict_ledger.adapters.files.reading import Options, Quotes
from verdict_ledger.adapters.files.source import Source
from verdict_ledger.domain import limits
from verdict_ledger.domain.remedies import Message, Option, remedy

# A CSV export puts an apostrophe before text that a spreadsheet would take for a formula.
FORMULA = re.compile(r"'*\s*[=+\-@\t\r]")
_SEPARATORS = ",;\t|"
_LONG_RUN = re.compile(rf'[^{_SEPARATORS}"\r\n]{{100,}}')
# Excel's own way to name the separator. It does not show this line as a row.
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?\s*')
# A program that quotes cells only where it must would have left this one bare.
_NEEDLESSLY_QUOTED = re.compile(r'(?:^|\t)"[^"\t,]*"(?:\t|\r?$)')
_AS_TEXT = remedy(
    "If the quotation marks are part of the text, give ", Option("quotes", "text"), "."
)
_ENCLOSING = remedy("If they enclose cells, give ", Option("quotes", "enclose"), ".")


class Delimited:
    def __init__(self, source: Source, options: Options) -> None:
        self.source, self.options, self.notes = source, options, source.notes
        self._separator_line = _SEPARATOR_LINE.fullmatch(
            next(source.lines(), "").removeprefix("\ufeff")
        )
        csv.field_size_limit(max(csv.field_size_limit(), limits.TEXT_CHARACTERS))

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        reader = csv.reader(
            self._lines(),
            delimiter=self._separator,
            skipinitialspace=True,
            strict=True,
            quoting=csv.QUOTE_NONE if self._quotes == "text" else csv.QUOTE_MINIMAL,
        )
        number, line, has_apostrophe = 0, 0, self._has_apostrophe
        try:
            for number, row in enumerate(reader, 1):
                if reader.line_num > line + 1:
                    self._note_stray_quotes(number, row)
                line = reader.line_num
                yield number, [*map(_without_apostrophe, row)] if has_apostrophe else row
        except csv.Error as error:
            raise self.source.fault(
                f"row {number + 1} cannot be read ({error}). Look for a stray or unclosed "
                "quotation mark, or a cell over the limit of "
                f"{limits.TEXT_CHARACTERS:,} characters."
                + (_AS_TEXT if self._quotes == "enclose" else "")
            ) from None

    @cached_property
    def _has_apostrophe(self) -> bool:
        return self.source.holds(b"'")

    def _lines(self) -> Iterator[str]:
        lines = self.source.lines()
        first = [line.removeprefix("\ufeff") for line in islice(lines, 1)]
        return lines if self._separator_line else chain(first, lines)

    @cached_property
    def _separator(self) -> str:
        given = self.options.separator or (
            self._separator_line[1] if self._separator_line else self._detected_separator()
        )
        separator = {"tab": "\t", "\\t": "\t"}.get(given, given)
        if len(separator) != 1 or separator in '"\r\n':
            raise self.source.fault(
                Message(Option("separator"), " takes one character, or the word tab")
            )
        return separator

    def _detected_separator(self) -> str:
        sample = "".join(line[:20_000] for line in islice(self.source.lines(), 60))[:20_000]
        if set(_SEPARATORS).intersection(sample) <= {","}:
            return ","
        # Importing it takes a tenth of a second.
        from clevercsv import Detector

        # Shorten long words, since the detector's search for URLs is quadratic in their length.
        sample = _LONG_RUN.sub(lambda run: run[0][:50] + run[0][-50:], sample.replace("\x00", ""))
        dialect = Detector().detect(sample, delimiters=_SEPARATORS)
        return (dialect and dialect.delimiter) or ","

    @cached_property
    def _quotes(self) -> Quotes:
        """Whether quotation marks enclose cells or are text.

        Excel quotes cells in TSV as it does in CSV. Google Sheets never quotes them, and gives
        every line the same number of tabs.
        """
        if self.options.quotes:
            return self.options.quotes
        if self._separator != "\t" or not self.source.holds(b'"') or not self._is_rectangular():
            return "enclose"
        reader = csv.reader(self._lines(), delimiter="\t", skipinitialspace=True, strict=True)
        try:
            joining = [n for n, _ in enumerate(reader, 1) if reader.line_num > n][:1]
        except csv.Error:
            self.notes["quotes"] = (
                "Its quotation marks do not enclose cells, and were kept as text."
            )
            return "text"
        if joining:
            raise self.source.fault(
                f"row {joining[0]} opens a quotation that ends on a later line, yet each line is "
                "a whole row." + _AS_TEXT + _ENCLOSING
            )
        lines = self._lines()
        if '"' not in next(lines) and any(map(_NEEDLESSLY_QUOTED.search, lines)):
            self.notes["quotes"] = "Quotation marks around whole cells were taken off." + _AS_TEXT
        return "enclose"

    def _is_rectangular(self) -> bool:
        lines = (line.rstrip("\r\n") for line in self._lines() if line.strip())
        first = next(lines, "").count("\t")
        # Web of Science ends each row with a tab, though not its header.
        return first > 0 and all(
            first in (line.count("\t"), line.removesuffix("\t").count("\t")) for line in lines
        )

    def _note_stray_quotes(self, number: int, row: list[str]) -> None:
        """Warn if two stray quotation marks seem to have made one cell of the rows between them."""
        for cell in row:
            counts = {line.count(self._separator) for line in cell.splitlines()[1:]}
            if len(row) > 2 and counts == {len(row) - 1}:
                note = f"A cell in row {number} holds lines that look like rows. Is a quote stray?"
                self.notes.setdefault("swallowed", note + _AS_TEXT)


def _without_apostrophe(cell: str) -> str:
    return cell[1:] if cell[:1] == "'" and FORMULA.match(cell) else cell
