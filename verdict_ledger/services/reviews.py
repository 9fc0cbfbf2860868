"""Reading a review's stages, for its methods section, its diagram and its references."""

from collections.abc import Iterator
from typing import Any

from verdict_ledger.core.as_of import AsOf, start_of
from verdict_ledger.core.progress import in_batches
from verdict_ledger.core.view import LedgerView
from verdict_ledger.domain.imports.searches import SEARCHES_STREAM, described
from verdict_ledger.domain.items.state import stream_of
from verdict_ledger.domain.items.tags import Wanted
from verdict_ledger.domain.rubrics.stages import in_order, stages_before
from verdict_ledger.projections.cards.table import CARDS
from verdict_ledger.projections.engine.packing import with_tags
from verdict_ledger.projections.write_up.flow import read_searches
from verdict_ledger.projections.write_up.references import reference_row
from verdict_ledger.projections.write_up.reviews import (
    LinkedStages,
    PaperStanding,
    PaperStatus,
    Review,
    StageInput,
)
from verdict_ledger.projections.write_up.stage_facts import read_facts


def update_begins(now: LedgerView, since: AsOf) -> int | None:
    return None if since is None else start_of(now.log, since).position


def read_stages(now: LedgerView, rubric: str | None, since: int | None) -> list[LinkedStages]:
    """The stages of the rubric's review, or else of each review that has an item."""
    now.check_rubric(rubric)
    descriptions, found = now.descriptions([SEARCHES_STREAM]), []
    for first in in_order(now.governance, rubric):
        if stages_before(first, now.governance):
            continue
        stages = {}
        for name in in_order(now.governance, first):
            facts = read_facts(now.store, name)
            searches = read_searches(facts, described(descriptions, name), now.log.at, since or 0)
            stages[name] = StageInput(now.versions(name)[-1], facts, searches)
        if rubric or any(stage.facts.courses for stage in stages.values()):
            found.append(LinkedStages(stages, since))
    return found


def reviews_of(stages: list[LinkedStages]) -> list[Review]:
    return [linked.review(path) for linked in stages for path in linked.paths()]


def reference_rows(
    now: LedgerView, rubric: str | None, status: PaperStatus | None, tags: Wanted
) -> Iterator[dict[str, Any]]:
    """Each paper at the last stage that it reached or, with `rubric`, at that stage."""
    tagged = now.store.tally(CARDS, ("key",), {"tags": with_tags(tags)}) if tags else {}
    for linked in read_stages(now, rubric, None):
        paths = [[rubric]] if rubric else linked.paths()
        # Two reviews may share their first stages, and so a paper that got no further.
        papers = {paper for path in paths for paper in linked.paper_standings(path)}
        chosen = [
            paper
            for paper in papers
            if status in (None, paper.status)
            # A tag may have been set in only one stage.
            and (not tags or any((stream_of(n, paper.item),) in tagged for n in linked.stages))
        ]
        chosen.sort(key=lambda paper: (paper.item, paper.stage, paper.status))
        for batch in in_batches(chosen):
            yield from _rows(now, batch)


def _rows(now: LedgerView, papers: list[PaperStanding]) -> Iterator[dict[str, Any]]:
    streams = [
        [stream_of(name, p.item) for name in (p.stage, *stages_before(p.stage, now.governance))]
        for p in papers
    ]
    items = now.items([*{stream for paper_streams in streams for stream in paper_streams}])
    contents = {item.stream: item.latest.content for item in items}
    for paper, paper_streams in zip(papers, streams, strict=True):
        yield reference_row(paper, map(contents.get, paper_streams))
