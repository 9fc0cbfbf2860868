"""From a claim's source to its documents and its paper, and on to that paper's own decision."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from verdict_ledger.domain.documents.checking import source_of
from verdict_ledger.domain.documents.library import Document, Library
from verdict_ledger.domain.documents.matching import TitleAndDois
from verdict_ledger.domain.errors import InvalidInput
from verdict_ledger.domain.governance import Governance
from verdict_ledger.domain.items.state import Item, stream_of
from verdict_ledger.domain.papers.ids import Names, doi_in
from verdict_ledger.domain.rubrics.model import CardStatus
from verdict_ledger.domain.rubrics.stages import in_order
from verdict_ledger.projections.cards.table import CARDS
from verdict_ledger.projections.engine.packing import unpack_names
from verdict_ledger.projections.engine.store import Above, AnyOf, Store, Where
from verdict_ledger.projections.papers.table import PAPERS, citation_in, doubts_in, read_names
from verdict_ledger.projections.withdrawals.table import WITHDRAWN

EXCLUDED = ("rejected", "withdrawn")


class PaperName(NamedTuple):
    # The first stage of its review.
    review: str
    item: str


class PaperDecision(NamedTuple):
    """A paper's status at the stage that rejected it, or else at the last stage that it reached."""

    item: str
    rubric: str
    status: CardStatus


def _is_not_excluded(decision: PaperDecision) -> bool:
    return decision.status not in EXCLUDED


class Tracer:
    """Follows claims' sources to documents and papers.

    Each method takes many names at once, so that it needs only a few queries for them all.
    """

    def __init__(self, store: Store, governance: Governance, library: Library) -> None:
        self._store, self._governance, self.library = store, governance, library

    @cached_property
    def _stages(self) -> dict[str, list[str]]:
        """For each rubric that may hold papers, the stages of its review.

        The built-in rubrics for claims and answers, which have a `reply`, hold no papers.
        """
        rubrics = self._governance.rubrics
        plain = (name for name in rubrics if not rubrics[name][-1].rubric.reply)
        return {name: in_order(self._governance, name) for name in plain}

    @property
    def reviews(self) -> list[str]:
        return sorted({stages[0] for stages in self._stages.values()})

    def may_have_papers(self, rubric: str) -> bool:
        return rubric in self._stages

    def stages_of(self, rubric: str) -> list[str]:
        return self._stages.get(rubric) or in_order(self._governance, rubric)

    def documents_named(self, sources: Collection[str]) -> dict[str, list[Document]]:
        """The documents that each source names.

        A source is tried as a file's name, then as a paper's id, and last as a file's name with
        another ending.
        """
        library = self.library
        found = {source: library.called(source) for source in sources}
        rest = [source for source in sources if not found[source]] if library.attached else []
        papers = self._papers_called(rest)
        by_paper = self.documents_of({paper for some in papers.values() for paper in some})
        for source in rest:
            of_papers = {one.sha256: one for paper in papers[source] for one in by_paper[paper]}
            found[source] = (
                [*of_papers.values()] if papers[source] else library.called_loosely(source)
            )
        return found

    def documents_of(self, papers: Collection[PaperName]) -> dict[PaperName, list[Document]]:
        if not (self.library.attached and papers):
            return {paper: [] for paper in papers}
        streams, merged = self._streams(papers), defaultdict[PaperName, list[str]](list)
        for key, doubts in self._store.tally(PAPERS, ("key", "doubts"), {"key": AnyOf(streams)}):
            merged[streams[key]] += doubts_in(doubts).merged if doubts else []
        return {
            paper: self.library.of_paper(self.stages_of(paper.review), [paper.item, *merged[paper]])
            for paper in papers
        }

    def full_texts(self, items: Collection[Item]) -> dict[str, list[Document]]:
        """For each item's stream, its own documents or, for a claim, those of its source."""
        names = {item.stream: self.name_of(item) for item in items}
        sources = {item.stream: source_of(item.latest) for item in items}
        by_paper = self.documents_of({*names.values()})
        cited = self.documents_named({*filter(None, sources.values())})
        return {
            stream: by_paper[names[stream]] or cited.get(sources[stream] or "", [])
            for stream in names
        }

    def name_of(self, item: Item) -> PaperName:
        return PaperName(self.stages_of(item.rubric)[0], item.id)

    def papers_of(self, documents: Collection[Document]) -> dict[str, list[PaperName]]:
        """For each document's digest, its papers.

        A paper that was merged gives the one it joined.
        """
        current = self._papers_called({paper for one in documents for paper in one.papers.values()})
        return {
            one.sha256: [
                next((p for p in current[paper] if p.review == review), PaperName(review, paper))
                for stage, paper in one.papers.items()
                for review in self.stages_of(stage)[:1]
            ]
            for one in documents
        }

    def decisions(self, sources: Collection[str]) -> dict[str, PaperDecision]:
        """The decision on the paper of each source that leads to one.

        A paper that is in two reviews is excluded only if both exclude it. If the files of several
        papers have the source's name, it counts as excluded if any of those papers is.
        """
        files = {source: self.library.called(source) for source in sources}
        papers = self._papers_called([source for source in sources if not files[source]])
        for source in [source for source in papers if not papers[source]]:
            files[source] = self.library.called_loosely(source)
        owners = self.papers_of([one for some in files.values() for one in some])
        for source, some in files.items():
            papers[source] += [paper for one in some for paper in owners[one.sha256]]
        decided = self._decided({paper for some in papers.values() for paper in some})
        found = {}
        for source, named in papers.items():
            # The last decision for each id is kept, and one that does not exclude sorts last.
            by_id = {
                d.item: d for d in sorted((decided[paper] for paper in named), key=_is_not_excluded)
            }
            if by_id:
                found[source] = min(by_id.values(), key=_is_not_excluded)
        return found

    def excluded_among(self, sources: Collection[str]) -> set[str]:
        return {name for name, found in self.decisions(sources).items() if found.status in EXCLUDED}

    def excluded_sources(self, rubric: str) -> set[str]:
        """The sources of a rubric's claims whose paper is rejected or withdrawn."""
        if not self.reviews:
            return set()
        sources = self._store.tally(CARDS, ("source",), {"rubric": rubric, "source": Above("")})
        return self.excluded_among([source for (source,) in sources])

    def citations(self, review: str) -> Iterable[TitleAndDois]:
        """The title and DOIs of each paper of a review.

        A paper that no search brought is known by its id alone, which may be a DOI.
        """
        where = {"rubric": AnyOf(self.stages_of(review))}
        for item, ids, packed in self._store.tally(PAPERS, ("item", "ids", "citation"), where):
            paper = citation_in(packed)
            dois = {name for name in unpack_names(ids) if name and name == doi_in(name)}
            # An id with "~" is a DOI with our suffix, and no real DOI.
            yield TitleAndDois(
                item, paper.title if paper else "", {d for d in dois if "~" not in d}
            )
        for (item,) in self._store.tally(CARDS, ("item",), where):
            if "~" not in item and (doi := doi_in(item)):
                yield TitleAndDois(item, "", {doi})

    def _decided(self, papers: Collection[PaperName]) -> dict[PaperName, PaperDecision]:
        statuses = self._statuses(self._streams(papers))
        found = {}
        for paper in papers:
            reached = [
                PaperDecision(paper.item, stage, status)
                for stage in self.stages_of(paper.review)
                if (status := statuses.get(stream_of(stage, paper.item)))
            ] or [PaperDecision(paper.item, paper.review, "withdrawn")]
            found[paper] = next((one for one in reached if one.status == "rejected"), reached[-1])
        return found

    def _statuses(self, streams: Collection[str]) -> dict[str, CardStatus]:
        rows = (
            self._store.tally(CARDS, ("key", "status"), {"key": AnyOf(streams)}) if streams else {}
        )
        return {row[0]: row[1] for row in rows}

    def _streams(self, papers: Iterable[PaperName]) -> dict[str, PaperName]:
        return {
            stream_of(s, paper.item): paper
            for paper in papers
            for s in self.stages_of(paper.review)
        }

    def _papers_called(self, names: Collection[str]) -> defaultdict[str, list[PaperName]]:
        """The papers, withdrawn ones too, that have each id.

        An id that two papers had names neither.
        """
        found = defaultdict[str, list[PaperName]](list, {name: [] for name in names})
        ids = {name: doi_in(name) or name for name in names}
        for review in self.reviews if names else ():
            stages = self.stages_of(review)
            streams = self._streams(PaperName(review, name) for name in names)
            exact = {streams[key].item for key in self._statuses(streams)}
            others = [name for name in names if name not in exact]
            live = (
                read_names(self._store, stages, [ids[n] for n in others]) if others else Names(())
            )
            withdrawn = self._withdrawn(stages) if others else Names(())
            for name in names:
                with suppress(InvalidInput):
                    paper = name if name in exact else live.paper_called(ids[name])
                    if paper := paper or withdrawn.paper_called(ids[name]):
                        found[name].append(PaperName(review, paper))
        return found

    def _withdrawn(self, stages: Collection[str]) -> Names:
        where: Where = {"rubric": AnyOf(stages), "ids": Above("")}
        rows = self._store.tally(WITHDRAWN, ("key", "ids"), where)
        return Names((key.split("/", 2)[2], filter(None, unpack_names(ids))) for key, ids in rows)
