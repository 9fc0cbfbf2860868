"""What the methods section says of the flow: the searches, each stage's counts, and the studies."""

from collections.abc import Iterator
from datetime import date

from verdict_ledger.domain.reporting import STUDY
from verdict_ledger.domain.text import counted, listed
from verdict_ledger.projections.write_up.document import Block, block
from verdict_ledger.projections.write_up.flow import Flow, Search, open_counts, reason_counts
from verdict_ledger.projections.write_up.phrases import are, day, quote, records, tallied, were
from verdict_ledger.projections.write_up.report import Stage
from verdict_ledger.projections.write_up.reviews import Review


def search_blocks(flow: Flow) -> Iterator[Block]:
    if not (searches := flow.searches):
        return
    yield block("paragraph", f"We identified {records(flow.records)}:")
    yield from (block("bullet", *_search(search)) for search in searches)
    if unnamed := {search.file: None for search in searches if not search.source}:
        yield block("gap", f"Name the database, register or method behind {listed([*unnamed])}.")
    if undated := {s.source or s.file: None for s in searches if not s.searched}:
        yield block("gap", f"Give the date of the search for {listed([*undated])}.")


def _search(found: Search) -> Iterator[str]:
    name = f"{found.source} ({found.file})" if found.source else found.file
    when = f", searched on {day(date.fromisoformat(found.searched))}" if found.searched else ""
    yield f"{name}{when}: {records(found.records)}."
    if found.removed:
        yield f"Of these, {were(found.removed, 'duplicate')} removed before the import."
    if found.other_method:
        yield "This was not a search of a database or a register."


def arrivals(stage: Stage, *, update: bool) -> Iterator[str]:
    if stage.searches:
        yield from _duplicates(stage, update=update)
    yield from _merges_and_suspects(stage, update=update)
    if stage.follows:
        included = stage.taken_on + stage.waiting
        waiting = f" and {are(stage.waiting)} yet to be" if stage.waiting else ""
        yield (
            f"Of the {records(included)} included at {stage.follows}, {were(stage.taken_on)} taken "
            f"on to this stage{waiting}."
            if included
            else f"No record stands included at {stage.follows}."
        )
    if stage.lost_approval:
        yield (
            f"This stage also holds {records(stage.lost_approval)} taken on earlier but no longer "
            f"included at {stage.follows}."
        )
    if not (stage.follows or stage.searches) and stage.items:
        yield f"We entered {records(stage.items)}. The log holds no search file for this stage."
        return
    if stage.direct:
        yield f"We entered {records(stage.direct)} directly at this stage."
    if stage.bypassed:
        yield (
            f"Of the records added at this stage, {are(stage.bypassed)} also at {stage.follows} "
            "and not included there."
        )
    yield (
        f"In all, {records(stage.items)} reached this stage."
        if stage.items
        else "No record has reached this stage."
    )


def _duplicates(stage: Stage, *, update: bool) -> Iterator[str]:
    """Never say that there were no duplicates: matching misses some, and files may come cleaned."""
    if not stage.duplicates:
        yield "The log records no removal of a duplicate."
        return
    before = f", {stage.removed:,} of them before the import" * bool(stage.removed)
    yield f"We removed {counted(stage.duplicates, 'duplicate')}{before}."
    if update:
        yield "A new record of a paper that the review already had counts as a duplicate."


def _merges_and_suspects(stage: Stage, *, update: bool) -> Iterator[str]:
    settled = [f"merged {counted(stage.merged, 'paper')} into others"] * bool(stage.merged)
    settled += [f"kept {counted(stage.separated, 'pair')} apart"] * bool(stage.separated)
    if settled:
        whole = " in the whole review" * update
        yield f"On checking for duplicates{whole}, people {listed(settled)}."
    if stage.suspects:
        yield (
            f"Still to be checked: {counted(stage.suspects, 'pair')} of suspected duplicates. "
            "Until then, a pair counts as two records."
        )


def outcome(flow: Flow, *, seeks_reports: bool) -> Iterator[str]:
    opening = f"Of the {records(flow.items)} at this stage,"
    if flow.only_scores:
        yield "The rubric has no rule for inclusion."
        yield f"{opening} {listed([f'{are(n)} {words}' for words, n in open_counts(flow)])}."
        return
    if seeks_reports or flow.not_retrieved:
        sought = counted(flow.items, "report")
        yield f"We sought {sought}, of which {were(flow.not_retrieved)} not retrieved."
        opening = f"Of the {counted(flow.items - flow.not_retrieved, 'report')} to be assessed,"
    counts = [f"{were(flow.approved)} included", f"{were(flow.excluded)} excluded"]
    if flow.open:
        ways = open_counts(flow)
        parts = [f"{count:,} {words}" if len(ways) > 1 else words for words, count in ways]
        counts.append(f"{are(flow.open)} still open ({listed(parts)})")
    yield f"{opening} {listed(counts)}."
    if flow.approved_only_here:
        yield f"Of those included, {are(flow.approved_only_here)} not included at {flow.follows}."
    if reasons := reason_counts(flow):
        yield f"By reason, the exclusions were: {tallied(reasons)}."
    if flow.approved_by_models or flow.excluded_by_models:
        yield (
            f"Models alone decided {flow.approved_by_models:,} of the inclusions and "
            f"{flow.excluded_by_models:,} of the exclusions."
        )


def review_blocks(review: Review, *, named: bool) -> Iterator[Block]:
    yield block("heading", "Included studies" + f": {review.stages[-1]}" * named)
    if review.other_methods:
        yield block(
            "paragraph",
            "The counts above divide as follows. A paper that both a database and another method "
            "found counts under the database, and its other record is a duplicate.",
        )
        yield from _arm("Databases and registers", review.databases, review.retrieval)
        yield from _arm("Other methods", review.other_methods, review.retrieval)
    yield block("paragraph", *_included(review))


def _arm(name: str, flows: list[Flow], retrieval: str | None) -> Iterator[Block]:
    for flow in flows:
        sentences = []
        if flow.searches:
            duplicates = counted(flow.duplicates, "duplicate")
            sentences.append(f"We identified {records(flow.records)}, and removed {duplicates}.")
        if flow.items:
            sentences += outcome(flow, seeks_reports=flow.rubric == retrieval)
        if sentences:
            yield block("bullet", f"{name}, at {flow.rubric}:", *sentences)


def _included(review: Review) -> Iterator[str]:
    if update := review.update:
        previous = _studies(update.previous_studies, update.previous_reports)
        yield f"The previous version of the review contributes {previous}."
        if update.rated_again:
            yield (
                f"That is as they stand now, and {records(update.rated_again)} of that version "
                "had a rating or decision during the update."
            )
        if update.undecided:
            yield f"Of that version's records, {are(update.undecided)} still undecided."
        new = _studies(update.new_studies, update.new_reports, "new ")
        further = f", and {counted(update.further_reports, 'new report')} of previous studies"
        yield f"The update adds {new}{further * bool(update.further_reports)}."
    yield f"In total, the review includes {_studies(review.studies, review.reports)}."
    if review.reports > 1:
        yield f"Reports count as one study only if they have one value of the tag {quote(STUDY)}."
    if review.retrieval is None:
        yield f"They were selected in one stage, {review.stages[0]}."


def _studies(studies: int, reports: int, kind: str = "") -> str:
    noun = "study" if studies == 1 else "studies"
    return f"{studies:,} {kind}{noun}, in {counted(reports, 'report')}"
