"""The boxes of the flow diagram. Each total is the one before, less what left, plus what joined."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from verdict_ledger.domain.text import counted
from verdict_ledger.projections.write_up.flow import Flow, by_name, open_counts, reason_counts

# Past this many, a box's smallest parts share one line.
MOST_PARTS = 16
NOT_RETRIEVED = "not retrieved"


@dataclass(frozen=True, slots=True)
class Box:
    # A `start` is a total that no arrow leads to.
    kind: Literal["start", "total", "leaves", "joins"]
    phase: Literal["Identification", "Screening", "Included", "Scored"]
    title: str
    count: int
    # They add up to the count.
    parts: Sequence[tuple[str, int]] = ()
    note: str = ""


def boxes_of(flows: Sequence[Flow]) -> list[Box]:
    approved, boxes = {flow.rubric: flow.approved for flow in flows}, list[Box]()
    for index, flow in enumerate(flows):
        if flow.follows is None:
            boxes += _identified(flow)
        else:
            included = f"Records included at {flow.follows}", approved[flow.follows]
            # A second stage that follows the same one starts a diagram of its own.
            if (above := flows[index - 1]).rubric == flow.follows and not above.only_scores:
                boxes[-1] = Box("total", "Screening", *included)
            else:
                boxes.append(Box("start", "Screening", *included))
            boxes += [box for box in _between(flow) if box.count or box.parts]
        boxes += _decided(flow)
    return boxes


def _files(flow: Flow) -> list[tuple[str, int]]:
    return _few(by_name(flow), "other file")


def _identified(flow: Flow) -> Iterator[Box]:
    direct = [("entered with no search file", flow.direct)] if flow.direct else []
    total = flow.records + flow.direct
    yield Box("start", "Identification", "Records identified", total, _files(flow) + direct)
    if flow.searches:
        yield Box("leaves", "Identification", "Duplicate records removed", flow.duplicates)


def _between(flow: Flow) -> Iterator[Box]:
    yield Box("leaves", "Screening", f"Not yet taken on to {flow.rubric}", flow.waiting)
    lost = f"Taken on earlier, but no longer included at {flow.follows}"
    yield Box("joins", "Screening", lost, flow.lost_approval)
    yield Box("joins", "Screening", f"Entered {flow.rubric} directly", flow.direct)
    if flow.searches:
        title = f"Records from search files added at {flow.rubric}"
        yield Box("joins", "Screening", title, flow.records, _files(flow))
        yield Box("leaves", "Screening", "Duplicate records removed", flow.duplicates)


def _decided(flow: Flow) -> Iterator[Box]:
    yield Box("total", "Screening", f"Records at {flow.rubric}", flow.items)
    if flow.only_scores:
        if left := flow.open - flow.scored:
            parts = open_counts(flow)[: -1 if flow.scored else None]
            yield Box("leaves", "Screening", "Still open", left, parts)
        yield Box("total", "Scored", f"Records scored at {flow.rubric}", flow.scored)
        return
    models = flow.rejected_by_models
    # PRISMA counts reports that could not be found apart from those that were assessed.
    if unfound := 0 if models else flow.reasons.get(NOT_RETRIEVED, 0):
        yield Box("leaves", "Screening", "Not retrieved", unfound)
        yield Box("total", "Screening", "Records remaining for assessment", flow.items - unfound)
    assessed = [part for part in reason_counts(flow) if not (unfound and part[0] == NOT_RETRIEVED)]
    reasons = _few(assessed, "other heading")
    note = f"{models:,} of these by a model alone" if models else ""
    yield Box("leaves", "Screening", "Records excluded", flow.rejected - unfound, reasons, note)
    if flow.open:
        yield Box("leaves", "Screening", "Still open", flow.open, open_counts(flow))
    odd = flow.approved_only_here
    note = f"{odd:,} of these not included at {flow.follows}" if odd else ""
    yield Box("total", "Included", f"Records included at {flow.rubric}", flow.approved, (), note)


def _few(parts: list[tuple[str, int]], noun: str) -> list[tuple[str, int]]:
    if len(parts) <= MOST_PARTS:
        return parts
    ranked = sorted(parts, key=lambda part: -part[1])
    kept, rest = ranked[: MOST_PARTS - 1], ranked[MOST_PARTS - 1 :]
    return [*kept, (counted(len(rest), noun), sum(count for _, count in rest))]
