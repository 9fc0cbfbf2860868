"""The flow diagram, in the manner of PRISMA 2020. It is laid out in points, from the top."""

import unicodedata
from collections.abc import Sequence
from functools import lru_cache, partial
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.patches import FancyBboxPatch, Polygon, Rectangle
from matplotlib.textpath import text_to_path

from verdict_ledger.adapters.rendering.charts import INK, MUTED, IfEmpty, NothingToDraw, picture
from verdict_ledger.projections.write_up.diagram import Box, boxes_of
from verdict_ledger.projections.write_up.flow import Flow

SIZE, LINE, PAD, INDENT = 9, 12.5, 8, 9
MARGIN, BAND, BOX = 8, 22, 215
LEFT = MARGIN + BAND + 10
RIGHT, SPINE = LEFT + BOX + 34, LEFT + BOX / 2
WIDTH = RIGHT + BOX + MARGIN
LONGEST_NAME = 120


class _Line(NamedTuple):
    text: str
    indent: float
    bold: bool


class _Placed(NamedTuple):
    box: Box
    lines: list[_Line]
    top: float
    bottom: float


def draw_flow(
    flows: Sequence[Flow], position: int, image_type: str, if_empty: IfEmpty = None
) -> bytes:
    return picture(partial(_flow, boxes_of(flows), position), image_type, if_empty)


def _flow(boxes: list[Box], position: int, figure: Figure) -> None:
    if not boxes:
        raise NothingToDraw("There are no records.")
    placed = _place(boxes)
    height = placed[-1].bottom + 28
    figure.set_layout_engine("none")
    figure.set_size_inches(WIDTH / 72, height / 72)
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, WIDTH), ylim=(height, 0))
    axes.set_axis_off()
    total = placed[0]
    for one in placed:
        _box(axes, one)
        middle = (one.top + one.bottom) / 2
        if one.box.kind == "joins":
            _arrow(axes, RIGHT, middle, SPINE, middle)
        elif one.box.kind == "leaves" and one.top == total.top:
            level = min(middle, (total.top + total.bottom) / 2)
            _arrow(axes, LEFT + BOX, level, RIGHT, level)
        elif one.box.kind == "leaves":
            _arrow(axes, SPINE, middle, RIGHT, middle)
        else:
            if one.box.kind == "total":
                _arrow(axes, SPINE, total.bottom, SPINE, one.top)
            total = one
    _bands(axes, placed)
    source = f"Counted from the log as of position {position:,}."
    axes.text(LEFT, height - MARGIN, source, size=SIZE - 1.5, color=MUTED)


def _place(boxes: list[Box]) -> list[_Placed]:
    """The first box that leaves a total stands beside it. Later ones hang off the arrow below."""
    placed: list[_Placed] = []
    for box in boxes:
        lines, lowest = _lines(box), max((one.bottom for one in placed), default=MARGIN - 40)
        height = len(lines) * LINE + 2 * PAD
        if box.kind == "leaves" and placed[-1].box.kind in ("start", "total"):
            top = placed[-1].top
        else:
            top = lowest + {"start": 40, "total": 22}.get(box.kind, 10)
        if box.phase != "Screening" and box.kind != "leaves":
            # Room for the band's word.
            height = max(height, 76 if box.phase == "Identification" else 54)
        placed.append(_Placed(box, lines, top, top + height))
    return placed


def _lines(box: Box) -> list[_Line]:
    lines = _wrapped(box.title, box.count, 0, bold=True)
    for words, count in box.parts:
        lines += _wrapped(words, count, INDENT)
    return lines + (_wrapped(box.note, None, 0) if box.note else [])


def _wrapped(text: str, count: int | None, indent: float, *, bold: bool = False) -> list[_Line]:
    text = " ".join("".join(c if c.isprintable() else " " for c in text).split())
    if len(text) > LONGEST_NAME:
        # Files are often told apart only by how their names end.
        text = f"{text[: LONGEST_NAME - 31]}…{text[-30:]}"
    hang, lines = indent * 2, [""]

    def fits(line: str) -> bool:
        room = BOX - 2 * PAD - (hang if len(lines) > 1 else indent)
        return sum(_width(character, bold) for character in line) <= room

    for word in text.split() + ([] if count is None else [f"(n = {count:,})"]):
        if lines[-1] and not fits(f"{lines[-1]} {word}"):
            lines.append("")
        for character in " " * bool(lines[-1]) + word:
            if not fits(lines[-1] + character):
                lines.append("")
            lines[-1] += character
    return [_Line(line, hang if index else indent, bold) for index, line in enumerate(lines)]


@lru_cache(maxsize=4096)
def _width(character: str, bold: bool) -> float:
    if unicodedata.east_asian_width(character) in "WF":
        return SIZE * 1.2
    font = FontProperties(size=SIZE, weight="bold" if bold else "normal")
    # Between two bars, so that a space and a letter's margins are measured too.
    measure = partial(text_to_path.get_text_width_height_descent, prop=font, ismath=False)
    return float(measure(f"|{character}|")[0] - measure("||")[0])


def _box(axes: Axes, one: _Placed) -> None:
    left, height = LEFT if one.box.kind in ("start", "total") else RIGHT, one.bottom - one.top
    axes.add_patch(Rectangle((left, one.top), BOX, height, fc="white", ec=INK, lw=0.9))
    first = one.top + (height - len(one.lines) * LINE) / 2 + LINE * 0.75
    for index, line in enumerate(one.lines):
        weight = "bold" if line.bold else "normal"
        axes.text(
            left + PAD + line.indent, first + index * LINE, line.text, size=SIZE, weight=weight
        )


def _arrow(axes: Axes, x: float, y: float, to_x: float, to_y: float) -> None:
    across, down = (to_x > x) - (to_x < x), int(to_y > y)
    base_x, base_y = to_x - 7 * across, to_y - 7 * down
    axes.plot([x, base_x], [y, base_y], color=INK, lw=0.9, solid_capstyle="butt")
    wings = [(base_x + side * down, base_y + side * across) for side in (-3, 3)]
    axes.add_patch(Polygon([(to_x, to_y), *wings], fc=INK, lw=0))


def _bands(axes: Axes, placed: list[_Placed]) -> None:
    bands: list[tuple[str, float, float]] = []
    for one in placed:
        top, bottom = one.top, one.bottom
        if one.box.kind != "start" and bands[-1][0] == one.box.phase:
            _, top, lowest = bands.pop()
            bottom = max(bottom, lowest)
        bands.append((one.box.phase, top, bottom))
    look: Any = {"boxstyle": "round,pad=0,rounding_size=5", "fc": "#cfe0f6", "lw": 0}
    for phase, top, bottom in bands:
        axes.add_patch(FancyBboxPatch((MARGIN, top), BAND, bottom - top, **look))
        word: Any = {"size": SIZE - 0.5, "weight": "bold", "ha": "center", "va": "center"}
        axes.text(MARGIN + BAND / 2, (top + bottom) / 2, phase, rotation=90, **word)
