"""A delimited text file as numbered rows of cells."""

import csv
import re
from collections.abc import Iterator
from itertools import chain, islice

from clevercsv import Detector

from verdict_ledger.adapters.files.reading import Options
from verdict_ledger.adapters.files.source import Source
from verdict_ledger.domain import limits

# Each row with the number that a spreadsheet shows for it.
Rows = Iterator[tuple[int, list[str]]]

_SEPARATORS = ",;\t|"
_SAMPLE_LINES = 60


def delimited_rows(source: Source, options: Options) -> Rows:
    lines = source.lines()
    sample = list(islice(lines, _SAMPLE_LINES))
    if sample:
        sample[0] = sample[0].removeprefix("\ufeff")
    separator = {"tab": "\t", "\\t": "\t"}.get(options.separator or "", options.separator)
    # Excel's own way to name the separator. It does not show this line as a row.
    if sample and (stated := re.fullmatch(r'"?sep=(.)"?\s*', sample[0])):
        separator, sample = separator or stated[1], sample[1:]
    separator = separator or _detect("".join(sample)[:20_000])
    if len(separator) != 1 or separator in '"\r\n':
        raise source.fault("--separator takes one character, or the word tab")
    csv.field_size_limit(max(csv.field_size_limit(), limits.TEXT_CHARACTERS))
    reader = csv.reader(
        chain(sample, lines), delimiter=separator, skipinitialspace=True, strict=True
    )
    number = 0
    try:
        for number, row in enumerate(reader, 1):
            yield number, row
    except csv.Error as error:
        raise source.fault(
            f"row {number + 1} cannot be read ({error}). Look for a stray or unclosed quotation "
            f"mark, or a cell over the limit of {limits.TEXT_CHARACTERS:,} characters"
        ) from None


def _detect(sample: str) -> str:
    dialect = Detector().detect(sample.replace("\x00", ""), delimiters=_SEPARATORS)
    return (dialect and dialect.delimiter) or ","
