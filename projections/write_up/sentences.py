"""The methods section, for Markdown and for the report. It says only what the log shows."""

from collections.abc import Iterator

from verdict_ledger.domain.text import counted, listed
from verdict_ledger.projections.reports.redo import describe_redo
from verdict_ledger.projections.write_up.document import Block, block
from verdict_ledger.projections.write_up.flow_sentences import review_blocks
from verdict_ledger.projections.write_up.model_sentences import model_blocks, prompt_blocks
from verdict_ledger.projections.write_up.phrases import because, day
from verdict_ledger.projections.write_up.report import Methods, Ruling, Withdrawn
from verdict_ledger.projections.write_up.stage_sentences import stage_blocks

_RULED = {
    "dismiss": "to dismiss the case",
    "recalibrate": "that the raters recalibrate",
    "reopen": "to flag the decisions at risk for another look",
    "redo": "that the work of {} be redone",
    "suspend": "to suspend {}",
    "reinstate": "to reinstate {}",
    "amend": "to amend the rubric {}",
}


def methods_blocks(found: Methods) -> Iterator[Block]:
    yield block("title", "Methods")
    yield block("paragraph", *_source(found))
    retrievals, update = {review.retrieval for review in found.reviews}, found.since is not None
    for stage in found.stages:
        yield from stage_blocks(stage, seeks_reports=stage.rubric in retrievals, update=update)
    for review in found.reviews:
        yield from review_blocks(review, named=len(found.reviews) > 1)
    if found.withdrawals:
        yield block("heading", "Withdrawn imports")
        yield block("paragraph", "These imports no longer count, though they stay in the log:")
        yield from (block("bullet", *_withdrawal(each)) for each in found.withdrawals)
    if not found.stages:
        return
    yield from model_blocks(found.stages, update=update)
    if found.rulings:
        yield block("heading", "Oversight")
        yield block("paragraph", "These cases were put to a voting panel, the ledger's Senate:")
        yield from (block("bullet", *_ruling(ruling)) for ruling in found.rulings)
    yield from prompt_blocks(found.stages)


def _source(found: Methods) -> Iterator[str]:
    when = f", up to {day(found.recorded_at)}" if found.recorded_at else ""
    yield (
        f"The review's log was kept with Verdict Ledger, and version {found.program_version} wrote "
        "this draft. Every figure below comes from the ledger "
        f"“{found.ledger}” as of its first {counted(found.as_of, 'event')}{when} "
        f"(Merkle root {found.root})."
    )
    if not found.stages:
        yield "It holds no records."
    if found.since is not None:
        yield (
            "This is an update. The counts of records, ratings and conflicts are of the papers "
            f"that were first recorded in event {found.since:,} of the log or later. Agreement, "
            "alerts, rounds, amendments, rulings and the checks of models cover the whole review."
        )
    if any(stage.pending or stage.disputed or stage.waiting for stage in found.stages):
        yield "Some records were still open or yet to be taken on, so the counts are provisional."
    if any(k.figure or (k.first and k.first.figure) for s in found.stages for k in s.agreement):
        yield (
            "Agreement is measured on each person's first unretracted rating of a record, not on "
            "later changes or reconciliations."
        )


def _withdrawal(found: Withdrawn) -> Iterator[str]:
    counts = ((found.items, "record"), (found.ratings, "rating"))
    yield (
        f"Import {found.number}, of {listed(found.files)}, was withdrawn by {found.by} on "
        f"{day(found.recorded_at)}."
    )
    if went := [counted(count, noun) for count, noun in counts if count]:
        yield f"That took out {listed(went)}."
    yield because(found.reason)


def _ruling(found: Ruling) -> Iterator[str]:
    if found.motion and found.decided_at:
        ruled = _RULED[found.motion].format(found.subject)
        votes = f" ({found.votes})" if found.votes else ""
        yield f"In {found.case}, it ruled on {day(found.decided_at)} {ruled}{votes}."
        yield because(found.reason)
        if found.redo:
            yield f"As a result, {describe_redo(found.redo)}."
    else:
        state = "is still open" if found.open else "lapsed with no ruling"
        yield f"Opened on {day(found.opened_at)}, {found.case} {state}."
