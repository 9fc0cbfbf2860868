"""`Ledger`'s methods that list duplicate papers, merge them and separate them."""

from collections.abc import Iterator
from dataclasses import replace

from verdict_ledger.core.arguments import check_page
from verdict_ledger.core.as_of import AsOf
from verdict_ledger.core.service import Service
from verdict_ledger.core.view import LedgerView
from verdict_ledger.domain.errors import InvalidInput, Refused, bad_option, quoted
from verdict_ledger.domain.items.papers import Paper, paper_of
from verdict_ledger.domain.items.state import Item, stream_of
from verdict_ledger.domain.papers.merging import merge
from verdict_ledger.domain.papers.stored import citations_by_record
from verdict_ledger.domain.remedies import Option, remedy
from verdict_ledger.domain.rubrics.stages import in_order
from verdict_ledger.domain.text import check_reason
from verdict_ledger.projections.papers.duplicates import (
    DuplicateCounts,
    Duplicates,
    Group,
    Suspect,
    SuspectedPairs,
    read_duplicates,
)
from verdict_ledger.projections.papers.sentences import citation_text
from verdict_ledger.services.paper_pairs import PaperPair, Settled


class Deduplicating(Service):
    def duplicates(
        self,
        *,
        rubric: str | None = None,
        limit: int | None = None,
        offset: int = 0,
        as_of: AsOf = None,
    ) -> Duplicates:
        """List the papers that have several records, and the pairs that may be one paper.

        Args:
            rubric: Only the review that has this stage. The default is every review.
            limit: The most entries in each of the two lists. The default is all of them.
            offset: How many entries of each list to skip first.
            as_of: A position, time or date to answer as of. The default is now.
        """
        check_page(limit, offset)
        page = slice(offset, None if limit is None else offset + limit)
        with self._session.reading(as_of) as now:
            now.check_rubric(rubric)
            found = [read_duplicates(now.store, stages) for stages in _reviews(now, rubric)]
            groups = [group for in_review, _ in found for group in in_review]
            suspects = [suspect for _, in_review in found for suspect in in_review]
            shown = _with_citations(now, groups[page]), _with_papers(now, suspects[page])
            return Duplicates(*shown, len(groups), len(suspects), now.position)

    def merge_duplicates(
        self,
        item: str,
        other: str,
        *,
        reason: str,
        rubric: str | None = None,
        seen: int | None = None,
    ) -> Settled:
        """Merge two papers into one, in every stage of their review.

        Their records and ratings are brought together, and any disagreement is flagged. Afterwards,
        both ids find the merged paper.

        Args:
            item: The id of the paper that is kept.
            other: The id of the paper that is merged into it.
            reason: Why, for whoever audits this later.
            rubric: Any stage of their review. Needed only if the ids exist in several reviews.
            seen: The `as_of` of the list that you looked at. The call then raises `Conflict` if
                someone has since merged either paper into another, or separated the two.
        """
        reason = check_reason(reason)
        with self._session.writing() as work:
            pair = PaperPair(work, item, other, rubric, seen)
            if pair.ids[0] == pair.ids[1]:
                if (absorbed := pair.absorbed_id()) is None:
                    raise Refused(f"{quoted(item)} and {quoted(other)} are one paper already.")
                return pair.settled("merged", pair.ids[0], absorbed, recorded=False)
            pair.check_as_seen()
            work.take(merge([*zip(*map(pair.in_stages, pair.ids), strict=True)], reason))
            return pair.settled("merged", *pair.ids)

    def separate_duplicates(
        self,
        item: str,
        other: str | None = None,
        *,
        record: int | None = None,
        file: str | None = None,
        reason: str,
        rubric: str | None = None,
        seen: int | None = None,
    ) -> Settled:
        """Dismiss a suspected pair, undo a person's merge, or split a record off a paper.

        Args:
            item: A paper's id.
            other: The other paper's id. Leave it out to split off a record that an import merged
                into `item`.
            record: The record to split off, by its place in its file, counted from 1. Needed only
                if several records were merged into the paper.
            file: The name of that record's file. Needed only if two records have the same place.
            reason: Why, for whoever audits this later.
            rubric: Any stage of their review. Needed only if the ids exist in several reviews.
            seen: The `as_of` of the list that you looked at, as for `merge_duplicates`.
        """
        reason = check_reason(reason)
        if other is not None and (record, file) != (None, None):
            raise bad_option("record" if record else "file", "goes with one paper, not with two.")
        if record is not None and type(record) is not int:
            raise InvalidInput(f"record must be a number, not {quoted(record)}.", "record")
        with self._session.writing() as work:
            pair = PaperPair(work, item, item if other is None else other, rubric, seen)
            if other is None:
                return pair.split_off(record, file, reason)
            if pair.ids[0] != pair.ids[1]:
                return pair.keep_apart(reason)
            if absorbed := pair.absorbed_id():
                return pair.undo_merge(absorbed, reason)
            raise Refused(
                f"{quoted(item)} and {quoted(other)} are ids of one paper."
                + remedy("To split a record off, give one id and ", Option("record"), ".")
            )


def duplicate_counts(now: LedgerView, rubric: str) -> DuplicateCounts:
    """A review's counts if this is its first stage, and zeros for any later stage."""
    stages = in_order(now.governance, rubric)
    if stages[:1] != [rubric]:
        return DuplicateCounts(0, 0, 0)
    return SuspectedPairs(now.store, stages).counts()


def _reviews(now: LedgerView, rubric: str | None) -> list[list[str]]:
    governance = now.governance
    firsts = {in_order(governance, name)[0]: None for name in in_order(governance, rubric)}
    return [in_order(governance, first) for first in firsts]


def _in_every_stage(now: LedgerView, papers: list[tuple[str, str]]) -> Iterator[Item]:
    """Each paper in each of its stages, in order. `papers` has their first stages and ids."""
    reviews = {rubric: in_order(now.governance, rubric) for rubric in {r for r, _ in papers}}
    return now.items([stream_of(stage, id) for rubric, id in papers for stage in reviews[rubric]])


def _with_papers(now: LedgerView, suspects: list[Suspect]) -> list[Suspect]:
    papers: dict[str, Paper | None] = {}
    for item in _in_every_stage(now, [(s.rubric, id) for s in suspects for id in s.items]):
        papers.setdefault(_first_stream(now, item), paper_of(item.latest.content))
    return [
        replace(s, papers=[papers[stream_of(s.rubric, id)] for id in s.items]) for s in suspects
    ]


def _with_citations(now: LedgerView, groups: list[Group]) -> list[Group]:
    citations: dict[tuple[str, str, int | None], str | None] = {}
    for item in _in_every_stage(now, [(group.rubric, group.item) for group in groups]):
        for (file, record), paper in citations_by_record(item).items():
            citations[_first_stream(now, item), file, record] = (
                citation_text(paper) if paper else None
            )
    return [
        replace(
            g,
            citations=[
                citations.get((stream_of(g.rubric, g.item), r.file, r.record)) for r in g.records
            ],
        )
        for g in groups
    ]


def _first_stream(now: LedgerView, item: Item) -> str:
    """A paper's stream in its review's first stage, which identifies it in every stage."""
    return stream_of(in_order(now.governance, item.rubric)[0], item.id)
