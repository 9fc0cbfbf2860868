"""A box of the flow diagram, with its words wrapped to fit. Sizes are in points."""

import unicodedata
from functools import lru_cache, partial
from typing import NamedTuple

from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from verdict_ledger.projections.write_up.diagram import Box

SIZE, LINE, PAD, INDENT = 9, 12.5, 8, 9
LONGEST_NAME = 120


class Line(NamedTuple):
    text: str
    indent: float
    bold: bool


def lines_of(box: Box, width: float) -> list[Line]:
    lines = wrapped(_short(box.title), box.count, width, bold=True)
    for counts, indent in ((box.parts, INDENT), (box.notes, 0)):
        for words, count in counts:
            lines += wrapped(_short(words), count, width, indent)
    return lines


def _short(text: str) -> str:
    # Files are often told apart only by how their names end.
    return text if len(text) <= LONGEST_NAME else f"{text[: LONGEST_NAME - 31]}…{text[-30:]}"


def wrapped(
    text: str, count: int | None, width: float, indent: float = 0, *, bold: bool = False
) -> list[Line]:
    words = "".join(c if c.isprintable() else " " for c in text).split()
    hang, lines = indent * 2, [""]

    def fits(line: str) -> bool:
        room = width - 2 * PAD - (hang if len(lines) > 1 else indent)
        return sum(_width(character, bold) for character in line) <= room

    for word in words + ([] if count is None else [f"(n = {count:,})"]):
        if lines[-1] and not fits(f"{lines[-1]} {word}"):
            lines.append("")
        for character in " " * bool(lines[-1]) + word:
            if not fits(lines[-1] + character):
                lines.append("")
            lines[-1] += character
    return [Line(line, hang if index else indent, bold) for index, line in enumerate(lines)]


@lru_cache(maxsize=4096)
def _width(character: str, bold: bool) -> float:
    if unicodedata.east_asian_width(character) in "WF":
        return SIZE * 1.2
    font = FontProperties(size=SIZE, weight="bold" if bold else "normal")
    # Between two bars, so that a space and a letter's margins are measured too.
    measure = partial(text_to_path.get_text_width_height_descent, prop=font, ismath=False)
    return float(measure(f"|{character}|")[0] - measure("||")[0])
