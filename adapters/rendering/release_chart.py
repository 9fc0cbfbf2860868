"""A chart of each system's judged rate, in order of arrival."""

from collections.abc import Collection, Sequence

from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import PercentFormatter

from verdict_ledger.adapters.rendering.charts import (
    ACCENT,
    ALARM,
    MUTED,
    NothingToDraw,
    label_of,
    picture,
)
from verdict_ledger.projections.releases.systems import System

# With more, their names would run together.
MOST_SYSTEMS = 24


def systems_to_draw(systems: Sequence[System], compared: Collection[str]) -> list[System]:
    """The systems to draw: the latest, and the two that are compared however old they are."""
    first = len(systems) - MOST_SYSTEMS
    return [
        system
        for index, system in enumerate(systems)
        if index >= first or system.system in compared
    ]


def draw_systems(systems: Sequence[System], compared: Collection[str]) -> bytes:
    return picture(lambda figure: _paint(figure, systems, compared), "svg")


def _paint(figure: Figure, systems: Sequence[System], compared: Collection[str]) -> None:
    rated = [
        (index, system, rate, rate.value)
        for index, system in enumerate(systems)
        if (rate := system.judged) and rate.value is not None
    ]
    if not rated:
        raise NothingToDraw("No judge has rated these systems.")
    axes = figure.subplots()
    for index, system, rate, value in rated:
        colour = ACCENT if system.system in compared else MUTED
        axes.vlines(index, rate.low, rate.high, color=colour, lw=1.5)
        axes.plot(
            index, value, "o", color=colour, mfc=colour if system.system in compared else "white"
        )
        if system.new_judge:
            axes.axvline(index - 0.5, color=ALARM, ls="dashed", lw=1)
    names = [label_of(system.system, 22) for system in systems]
    slanted = len(names) * max(map(len, names)) > 55
    angle, side = (50, "right") if slanted else (0, "center")
    axes.set_xticks(
        range(len(names)), names, size=8, rotation=angle, ha=side, rotation_mode="anchor"
    )
    axes.set(xlim=(-0.6, len(names) - 0.4), ylim=(-0.02, 1.02), ylabel="Approved by the judge")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    key = [Line2D([], [], color=ACCENT, marker="o", label="compared")]
    if any(system.new_judge for system in systems):
        key.append(Line2D([], [], color=ALARM, ls="dashed", label="another version of the judge"))
    figure.legend(handles=key, loc="outside upper right", ncols=2)
