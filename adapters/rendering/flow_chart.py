"""The flow diagram, laid out as the PRISMA 2020 template is. Distances are points from the top."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

from matplotlib.figure import Figure
from matplotlib.patches import FancyBboxPatch, Polygon, Rectangle

from verdict_ledger.adapters.rendering.charts import INK, MUTED, IfEmpty, NothingToDraw, picture
from verdict_ledger.adapters.rendering.flow_boxes import LINE, PAD, SIZE, lines_of, wrapped
from verdict_ledger.projections.write_up.diagram import Box, Diagram, Row, diagram_of
from verdict_ledger.projections.write_up.reviews import Review

MARGIN, BAND, HEADING, ACROSS, DOWN = 8, 22, 22, 26, 22
LEFT = MARGIN + BAND + 10
# These least heights leave room for the label of the band beside the rows.
LEAST_FIRST_ROW, LEAST_OTHER_BAND = 76, 60
YELLOW, GREY, BLUE = "#ffd466", "#e2e2e2", "#cfe0f6"


class _Place(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def centre(self) -> float:
        return (self.left + self.right) / 2

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2


def draw_flow(
    reviews: Sequence[Review], position: int, image_type: str, if_empty: IfEmpty = None
) -> bytes:
    return picture(partial(_paint, reviews, position), image_type, if_empty)


def _paint(reviews: Sequence[Review], position: int, figure: Figure) -> None:
    if not reviews:
        raise NothingToDraw("No rubric in use selects papers.")
    diagrams = [*map(diagram_of, reviews)]
    sheet = _Sheet(figure, max(2 * len(d.arms) + bool(d.previous) for d in diagrams))
    bottom = 0.0
    for review, diagram in zip(reviews, diagrams, strict=True):
        if len(reviews) > 1:
            bottom = sheet.remark(f"Stages: {', '.join(review.stages)}", bottom + MARGIN)
        bottom = sheet.diagram(diagram, bottom + MARGIN) + MARGIN
        for remark in diagram.remarks:
            bottom = sheet.remark(remark, bottom)
    height = (
        sheet.remark(f"Counted from the first {position:,} events of the log.", bottom) + MARGIN
    )
    figure.set_size_inches(sheet.width / 72, height / 72)
    sheet.axes.set(xlim=(0, sheet.width), ylim=(height, 0))


class _Sheet:
    """Columns of boxes: the previous studies, and then each arm's main boxes and side boxes."""

    def __init__(self, figure: Figure, columns: int) -> None:
        figure.set_layout_engine("none")
        self.axes = figure.add_axes((0, 0, 1, 1))
        self.axes.set_axis_off()
        self.box_width = 215 if columns == 2 else 180
        self.width = self._left(columns) - ACROSS + MARGIN

    def _left(self, column: int) -> float:
        return LEFT + column * (self.box_width + ACROSS)

    def diagram(self, diagram: Diagram, top: float) -> float:
        """Draw one review's diagram, and return how far down it reaches."""
        main = int(bool(diagram.previous))
        columns = [main + 2 * index for index in range(len(diagram.arms))]
        for arm, column in zip(diagram.arms, columns, strict=True):
            self._heading(arm.heading, column, 2, top, YELLOW if column == main else GREY)
        first = top + HEADING + 12
        ends, below = self._arms(diagram, columns, first)
        included = last = self._box(diagram.included, main, below, LEAST_OTHER_BAND)
        self._arrow((included.centre, ends[0].bottom), (included.centre, included.top))
        for end in ends[1:]:
            self._bend(end, included.right, included.middle)
        if diagram.previous and diagram.total:
            self._heading("Previous studies", 0, 1, top, GREY)
            previous = self._box(diagram.previous, 0, first, LEAST_FIRST_ROW)
            last = self._box(diagram.total, main, included.bottom + DOWN)
            self._arrow((last.centre, included.bottom), (last.centre, last.top))
            self._bend(previous, last.left, last.middle)
        self._band("Included", included.top, last.bottom)
        return last.bottom

    def _arms(self, diagram: Diagram, columns: list[int], top: float) -> tuple[list[_Place], float]:
        """Draw the arms, with matching steps side by side.

        Returns each arm's last box, and the top of the next row.
        """
        depth = len(diagram.arms[0].rows)
        above: dict[int, _Place] = {}
        tops = [top]
        for level in range(depth):
            lowest = tops[-1] + (LEAST_OTHER_BAND if depth == 2 else 0)
            for arm, column in zip(diagram.arms, columns, strict=True):
                # An arm that skips steps has its first row at the top, and the rest at the foot.
                index = level and level - (depth - len(arm.rows))
                if level and index < 1:
                    continue
                place, foot = self._row(arm.rows[index], column, tops[-1], first=not level)
                if level:
                    self._arrow((place.centre, above[column].bottom), (place.centre, place.top))
                above[column], lowest = place, max(lowest, foot)
            tops.append(lowest + DOWN)
        self._band("Identification", tops[0], tops[1] - DOWN)
        self._band("Screening", tops[1], tops[-1] - DOWN)
        return [*above.values()], tops[-1]

    def _row(self, row: Row, column: int, top: float, *, first: bool) -> tuple[_Place, float]:
        """Draw a row's main box and its side boxes.

        A first side box that leaves the flow stands beside the main one. The rest meet the arrow
        below.
        """
        main = self._box(row.box, column, top, LEAST_FIRST_ROW if first else 0)
        lowest = main.bottom
        for side in row.sides:
            if side is row.sides[0] and not side.joins:
                place = self._box(side, column + 1, top)
                level = min(main.middle, place.middle)
                self._arrow((main.right, level), (place.left, level))
            else:
                place = self._box(side, column + 1, lowest + 10)
                ends = [(main.centre, place.middle), (place.left, place.middle)]
                self._arrow(*(reversed(ends) if side.joins else ends))
            lowest = max(lowest, place.bottom)
        return main, lowest

    def _box(self, box: Box, column: int, top: float, least: float = 0) -> _Place:
        lines, left = lines_of(box, self.box_width), self._left(column)
        height = max(len(lines) * LINE + 2 * PAD, least)
        frame = Rectangle((left, top), self.box_width, height, fc="white", ec=INK, lw=0.9)
        self.axes.add_patch(frame)
        first = top + (height - len(lines) * LINE) / 2 + LINE * 0.75
        for index, line in enumerate(lines):
            x, weight = left + PAD + line.indent, "bold" if line.bold else "normal"
            self.axes.text(x, first + index * LINE, line.text, size=SIZE, weight=weight)
        return _Place(left, top, left + self.box_width, top + height)

    def _bend(self, start: _Place, x: float, y: float) -> None:
        """An arrow that goes down from a box, and then across."""
        self.axes.plot([start.centre] * 2, [start.bottom, y], color=INK, lw=0.9)
        self._arrow((start.centre, y), (x, y))

    def _arrow(self, start: tuple[float, float], tip: tuple[float, float]) -> None:
        (x, y), (to_x, to_y) = start, tip
        across, down = (to_x > x) - (to_x < x), int(to_y > y)
        base_x, base_y = to_x - 7 * across, to_y - 7 * down
        self.axes.plot([x, base_x], [y, base_y], color=INK, lw=0.9, solid_capstyle="butt")
        wings = [(base_x + side * down, base_y + side * across) for side in (-3, 3)]
        self.axes.add_patch(Polygon([tip, *wings], fc=INK, lw=0))

    def _heading(self, words: str, column: int, columns: int, top: float, colour: str) -> None:
        right = self._left(column + columns) - ACROSS
        self._label(words, _Place(self._left(column), top, right, top + HEADING), colour, 0)

    def _band(self, word: str, top: float, bottom: float) -> None:
        self._label(word, _Place(MARGIN, top, MARGIN + BAND, bottom), BLUE, 90)

    def _label(self, words: str, at: _Place, colour: str, rotation: int) -> None:
        look: Any = {"boxstyle": "round,pad=0,rounding_size=5", "fc": colour, "lw": 0}
        size = at.right - at.left, at.bottom - at.top
        self.axes.add_patch(FancyBboxPatch((at.left, at.top), *size, **look))
        font: Any = {"size": SIZE - 0.5, "weight": "bold", "ha": "center", "va": "center"}
        self.axes.text(at.centre, at.middle, words, rotation=rotation, **font)

    def remark(self, words: str, top: float) -> float:
        for line in wrapped(words, None, self.width - LEFT):
            top += LINE
            self.axes.text(LEFT, top, line.text, size=SIZE - 1.5, color=MUTED)
        return top
