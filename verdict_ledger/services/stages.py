"""`Ledger`'s method that passes items from one stage of a review to the next."""

from dataclasses import dataclass

from verdict_ledger.core.progress import Progress, in_batches
from verdict_ledger.core.service import Service
from verdict_ledger.core.view import LedgerView
from verdict_ledger.domain.errors import LedgerError
from verdict_ledger.domain.items.advancing import advance, advance_of, stage_before
from verdict_ledger.domain.items.events import FlagRaised, ItemAdvanced
from verdict_ledger.domain.items.state import Item, stream_of
from verdict_ledger.domain.rubrics.model import Rubric
from verdict_ledger.domain.rubrics.stages import in_order, stages_before
from verdict_ledger.domain.rubrics.vocabulary import item_word, status_word
from verdict_ledger.domain.text import clean_id, counted
from verdict_ledger.projections.cards.table import CARDS


@dataclass(frozen=True, slots=True)
class Advanced:
    """What `advance` passed on to the stage `rubric` from the stage that it `follows`.

    - `advanced` is how many items this call passed on.
    - `undecided` is how many items are pending or disputed in the stage before.
    - `lost_approval` has the ids of the items that were advanced earlier, are no longer approved in
      the stage before, and are still flagged for that. `flagged` is how many flags this call
      raised.
    """

    rubric: str
    follows: str
    advanced: int
    undecided: int
    lost_approval: list[str]
    flagged: int
    as_of: int


def advanced_text(found: Advanced, before: Rubric | None = None) -> str:
    """A summary of `advance`. Given the previous stage's rubric, it uses that rubric's words."""
    noun, passed = (
        (item_word(before), status_word("approved", before)) if before else ("item", "approved")
    )
    summary = f"Advanced {counted(found.advanced, noun)} from {found.follows} to {found.rubric}."
    if found.undecided:
        summary += f" Still undecided in {found.follows}: {found.undecided:,}."
    if found.lost_approval:
        summary += (
            f" Flagged, as no longer {passed} in {found.follows}: {len(found.lost_approval):,}."
        )
    return summary


class Stages(Service):
    def advance(self, rubric: str, *, progress: Progress | None = None) -> Advanced:
        """Pass on to a stage the items that the stage before has approved.

        You can call it at any time, and as often as you like. It also flags any item that was
        passed on earlier and has since lost its approval.

        Args:
            rubric: The name of the stage that the items go on to.
            progress: Called with how much is done and the total, as the work goes on.
        """
        with self._session.writing() as work:
            now = work.view
            before = stage_before(now.versions(rubric)[-1].rubric, now.governance)
            here = {item for (item,) in now.store.tally(CARDS, ("item",), {"rubric": rubric})}
            rows = now.store.tally(CARDS, ("item", "status"), {"rubric": before})
            statuses = {row[0]: row[1] for row in rows}
            ids = sorted(i for i, status in statuses.items() if status == "approved" or i in here)
            advanced, flagged, lost = 0, 0, []
            for batch in in_batches(ids, progress):
                streams = [stream_of(before, i) for i in batch]
                commands = [advance_of(item, rubric) for item in work.view.items(streams)]
                for command, outcome in zip(commands, work.execute(commands), strict=True):
                    if isinstance(outcome, LedgerError):
                        raise outcome
                    item = work.fold.item(stream_of(rubric, command.item))
                    new = {type(r.event) for r in item.records if r.position == outcome.position}
                    advanced += ItemAdvanced in new
                    flagged += FlagRaised in new
                    lost += [item.id] * ("lost_approval" in item.latest.open_flags)
                work.flush()
                work.fold.items.clear()
            undecided = sum(status in ("pending", "disputed") for status in statuses.values())
            return Advanced(rubric, before, advanced, undecided, lost, flagged, work.view.position)


def no_longer_passed(now: LedgerView, rubric: str) -> list[str]:
    """The items that `advance` would flag: the stage before has taken its approval back."""
    if not (before := now.versions(rubric)[-1].rubric.follows):
        return []
    here = now.store.tally(CARDS, ("item",), {"rubric": rubric})
    rows = now.store.tally(CARDS, ("item", "status"), {"rubric": before})
    ids = sorted(item for item, status in rows if status != "approved" and (item,) in here)
    pairs = zip(*(now.items([stream_of(s, i) for i in ids]) for s in (before, rubric)), strict=True)
    return [
        later.id
        for earlier, later in pairs
        if isinstance(advance(later, advance_of(earlier, rubric)), FlagRaised)
    ]


def at_its_last_stage(
    now: LedgerView, item: str, rubric: str | None, *, any_stage: bool = False
) -> Item:
    """The item under `rubric` or, with none, in the last stage that has the id.

    An id that unrelated rubrics share is refused as ambiguous. With `any_stage`, the rubric only
    names the review. The item may have been withdrawn, here and in the functions below.
    """
    staged = any(versions[-1].rubric.follows for versions in now.governance.rubrics.values())
    if (rubric is None or any_stage) and staged:
        found = now.items_called(clean_id(item, "item"), in_order(now.governance, rubric))
        found = found or [now.item(item, rubric, withdrawn=True)]
        *earlier, last = [one for one in found if one.revisions] or found
        if {one.rubric for one in earlier} <= {*stages_before(last.rubric, now.governance)}:
            return last
    return now.item(item, rubric, withdrawn=True)


def stages_meant(now: LedgerView, item: str, rubric: str | None) -> list[Item]:
    """The item under that rubric or, with none, in each stage that has it."""
    found = at_its_last_stage(now, item, rubric)
    return (rubric is None and in_every_stage(now, found)) or [found]


def in_every_stage(now: LedgerView, item: Item) -> list[Item]:
    """The item in each stage of its review that has it, if there are several."""
    stages = in_order(now.governance, item.rubric)
    streams = [stream_of(name, item.id) for name in stages]
    found = [*now.items(streams, withdrawn=True)] if len(stages) > 1 else []
    return found if len(found) > 1 else []
