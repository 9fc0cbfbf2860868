"""The charts, as PNG or SVG. Pages, reports and `plot` all draw these."""

import io
import re
import textwrap
import threading
import warnings
from collections.abc import Callable
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from verdict_ledger.domain.agreement.cautions import LEAST_TO_CHECK
from verdict_ledger.projections.agreement.sentences import TOO_FEW, LeadFigure, leads, with_figures
from verdict_ledger.projections.drift.sentences import who
from verdict_ledger.projections.reports.overview import Overview, Trail

WIDTH = 5.4
INK, ACCENT, MUTED, ALARM = "#1d2430", "#24579e", "#697384", "#b4332a"
# These differ in lightness as well as hue, for colour-blind readers and for print.
STATUS_COLOURS = {"approved": "#1b7560", "disputed": "#eab54a", "rejected": "#c8604f"}
# A colour and a marker for each group of raters. Any further groups are not drawn.
GROUP_LOOKS = (
    (ACCENT, "o"),
    ("#c8604f", "s"),
    ("#1b7560", "D"),
    ("#a87a12", "^"),
    ("#7a4a9e", "v"),
    (INK, "P"),
)
_STYLE: Any = {
    # Users' text stays text: a dollar sign starts no formula.
    "text.parse_math": False,
    "text.usetex": False,
    "font.size": 10,
    "axes.titlesize": 10,
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#b9c0cb",
    "legend.frameon": False,
    "legend.fontsize": 9,
    "svg.hashsalt": "vledger",
    # The viewer's own fonts then draw any script.
    "svg.fonttype": "none",
    **dict.fromkeys(("text.color", "axes.labelcolor", "xtick.labelcolor", "ytick.labelcolor"), INK),
}
# matplotlib's settings are global, so only one thread may draw at a time.
_drawing_lock = threading.Lock()
# Called with the reason, if there is nothing to draw.
IfEmpty = Callable[[str], None] | None


class NothingToDraw(Exception):
    """Raised by a chart that has no data. The picture then shows only the message."""


def draw(chart: str, overview: Overview, image_type: str, if_empty: IfEmpty = None) -> bytes:
    return picture(lambda figure: _CHARTS[chart](figure, overview), image_type, if_empty)


def picture(paint: Callable[[Figure], None], image_type: str, if_empty: IfEmpty = None) -> bytes:
    """The image that `paint` draws, in the project's style."""
    with _drawing_lock, matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure, file = Figure(figsize=(WIDTH, 3.2), layout="constrained"), io.BytesIO()
        try:
            paint(figure)
        except NothingToDraw as why:
            figure.set_figheight(1)
            figure.text(0.5, 0.5, str(why), ha="center", va="center", color=MUTED)
            if if_empty:
                if_empty(str(why))
        undated = {"Date": None} if image_type == "svg" else {}
        figure.savefig(file, format=image_type, dpi=200, metadata=undated)
    return file.getvalue()


def label_of(text: str, length: int = 28) -> str:
    """A user's text as one short printable line."""
    line = re.sub(r"\s+", " ", "".join(c if c.isprintable() else " " for c in text[:200]))
    return line if len(line) <= length else f"{line[: length - 1]}…"


def _axes_with_rows(figure: Figure, names: list[str], unit: str, length: int = 28) -> Axes:
    labels = [textwrap.fill(label_of(name, length), 28) for name in names]
    breaks = max((label.count("\n") for label in labels), default=0)
    figure.set_figheight(1.1 + (0.34 + 0.14 * breaks) * len(names))
    axes = figure.subplots()
    axes.set_yticks(range(len(names)), labels)
    axes.tick_params(axis="y", length=0)
    axes.set(ylim=(len(names) - 0.4, -0.6), xlabel=unit)
    return axes


def _quality(figure: Figure, overview: Overview) -> None:
    if not (histogram := overview.quality):
        raise NothingToDraw("No item has a composite.")
    axes, below = figure.subplots(), [0] * (len(histogram.edges) - 1)
    width = histogram.edges[1] - histogram.edges[0]
    for status, counts in histogram.counts.items():
        look: Any = {"color": STATUS_COLOURS.get(status, "#a9b2c0"), "edgecolor": "white"}
        axes.bar(histogram.edges[:-1], counts, width, below, align="edge", label=status, **look)
        below = [a + b for a, b in zip(below, counts, strict=True)]
    if histogram.threshold is not None:
        axes.axvline(
            histogram.threshold,
            color=INK,
            ls="--",
            lw=1,
            label=f"threshold {histogram.threshold:g}",
        )
    axes.set(xlabel="Composite", ylabel="Items", ylim=(0, max(below) * 1.05))
    axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    figure.legend(loc="outside upper left", ncols=4, columnspacing=1, handlelength=1.2)


def _gaps(figure: Figure, overview: Overview) -> None:
    if not overview.gaps:
        raise NothingToDraw("There is no requirement catalogue.")
    pillars = sorted(overview.gaps.pillars, key=lambda pillar: -pillar.priority)[:40]
    axes = _axes_with_rows(figure, [p.name for p in pillars], "Sub-requirements", length=160)
    left = [0] * len(pillars)
    low = [p.with_evidence - p.sufficient - p.not_measured for p in pillars]
    for name, colour, counts in (
        ("sufficient", STATUS_COLOURS["approved"], [p.sufficient for p in pillars]),
        ("low quality", STATUS_COLOURS["disputed"], low),
        ("quality not measured", ACCENT, [p.not_measured for p in pillars]),
        ("no evidence", "#ccd2db", [p.sub_requirements - p.with_evidence for p in pillars]),
    ):
        if not any(counts):
            continue
        axes.barh(range(len(pillars)), counts, 0.65, left, color=colour, label=name)
        left = [a + b for a, b in zip(left, counts, strict=True)]
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    figure.legend(loc="outside upper left", ncols=4, columnspacing=1, handlelength=1.2)


def _coverage(figure: Figure, overview: Overview) -> None:
    given = overview.coverage.means if overview.coverage else {}
    if not (means := {name: mean for name, mean in given.items() if mean is not None}):
        raise NothingToDraw("No plan or answer has been rated.")
    axes = _axes_with_rows(
        figure, [name.removesuffix("_score").replace("_", " ") for name in means], "Mean score"
    )
    axes.bar_label(
        axes.barh(range(len(means)), [*means.values()], 0.6, color=ACCENT), fmt="%.2f", padding=3
    )
    axes.set_xlim(0, max(1, *means.values()) * 1.1)


def _agreement(figure: Figure, overview: Overview) -> None:
    # Each dimension's headline coefficients, with whether each is measured on first scores.
    rows = {
        found.dimension: [(lead, False) for lead in leads(found)]
        + [(lead, True) for lead in (leads(found.first) if found.first else ())]
        for found in with_figures(overview.agreement)
    }
    if not rows:
        raise NothingToDraw("No two raters have rated the same item.")
    groups = list(dict.fromkeys(lead.who for row in rows.values() for lead, _ in row))
    looks = dict(zip(groups, GROUP_LOOKS, strict=False))
    rows = {name: [mark for mark in row if mark[0].who in looks] for name, row in rows.items()}
    axes, most_in_a_row = (
        _axes_with_rows(figure, list(rows), "Kappa or alpha, with 95% interval"),
        1,
    )
    for place, row in enumerate(rows.values()):
        most_in_a_row = max(most_in_a_row, len(row))
        for index, (lead, first) in enumerate(row):
            height = place + 0.8 * ((index + 0.5) / len(row) - 0.5)
            _plot_lead(axes, height, lead, *looks[lead.who], hollow=first)
    floor = overview.kappa_floor
    legend = [axes.axvline(floor, color=MUTED, ls=":", label=f"floor {floor:g}")]
    legend += [
        Line2D([], [], color=colour, marker=marker, label=label_of(who or "all raters", 32))
        for who, (colour, marker) in looks.items()
        if who or len(looks) > 1
    ]
    if any(first for row in rows.values() for _, first in row):
        legend.append(Line2D([], [], color=MUTED, marker="o", mfc="white", label="on first scores"))
    if not_drawn := len(groups) - len(looks):
        legend.append(Line2D([], [], ls="", label=f"{not_drawn} more not drawn"))
    least = min([0, *(m.figure.low or m.figure.value or 0 for r in rows.values() for m, _ in r)])
    axes.set_xlim(least - 0.03, 1.03)
    figure.set_figheight(
        0.9 + 0.2 * ((len(legend) + 1) // 2) + len(rows) * max(0.34, 0.16 * most_in_a_row)
    )
    figure.legend(handles=legend, loc="outside upper right", ncols=2)


def _plot_lead(
    axes: Axes, height: float, lead: LeadFigure, colour: str, marker: str, *, hollow: bool
) -> None:
    found = lead.figure
    if found.value is None or lead.items < LEAST_TO_CHECK:
        words = TOO_FEW if lead.items < LEAST_TO_CHECK else "undefined"
        axes.text(0.02, height, words, va="center", color=colour, size=8)
        return
    if found.low is not None and found.high is not None:
        axes.hlines(height, found.low, found.high, color=colour, lw=1 if hollow else 2)
    axes.plot(found.value, height, marker, color=colour, mfc="white" if hollow else colour)


def _drift(figure: Figure, overview: Overview) -> None:
    if not (trails := overview.trails):
        raise NothingToDraw("No two raters have 25 items in common.")
    figure.set_figheight(0.9 + 1.5 * len(trails))
    panels = figure.subplots(len(trails), sharex=True, sharey=True, squeeze=False)[:, 0]
    for axes, trail in zip(panels, trails, strict=True):
        _trail(axes, trail, overview.kappa_floor)
    least = min([0, *(p.kappa or 0 for trail in trails for p in trail.points)])
    panels[-1].set(xlabel="Events recorded so far", ylim=(least - 0.08, 1.05))
    panels[-1].xaxis.set_major_locator(MaxNLocator(5, integer=True))
    panels[-1].xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    handles, names = panels[0].get_legend_handles_labels()
    legend = dict(zip(names, handles, strict=True))
    figure.legend(
        legend.values(), legend.keys(), loc="outside upper left", ncols=4, columnspacing=1
    )


def _trail(axes: Axes, trail: Trail, floor: float) -> None:
    at = [point.position for point in trail.points]
    kappa, low, high = (
        [float("nan") if (value := getattr(p, name)) is None else value for p in trail.points]
        for name in ("kappa", "low", "high")
    )
    axes.fill_between(at, low, high, color=ACCENT, alpha=0.15, lw=0)
    axes.plot(at, kappa, ".-", color=ACCENT, ms=3, lw=1.3, label="recent kappa")
    axes.axhline(floor, color=MUTED, ls=":", lw=1, label="floor")
    for alert in trail.alerts:
        axes.axvline(alert.onset_position, color=ALARM, ls="--", lw=1, label="onset")
        axes.axvline(alert.position, color=ALARM, lw=1.5, label="alert")
    raters = who(trail.series, [label_of(rater, 18) for rater in trail.raters])
    axes.set_title(f"{label_of(trail.dimension, 22)}: {raters}")


_CHARTS: dict[str, Callable[[Figure, Overview], None]] = {
    "quality": _quality,
    "gaps": _gaps,
    "coverage": _coverage,
    "agreement": _agreement,
    "drift": _drift,
}
