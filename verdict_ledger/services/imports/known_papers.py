"""The review's papers as an import needs them: to match records with, and to put votes on."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from verdict_ledger.adapters.files.reading import Context
from verdict_ledger.adapters.files.scratch.spool import Spool
from verdict_ledger.core.session import Session
from verdict_ledger.core.view import LedgerView
from verdict_ledger.domain.errors import Conflict, LedgerError, NotFound, quoted
from verdict_ledger.domain.items.commands import Command, Origin, Submit, Tag
from verdict_ledger.domain.items.state import stream_of
from verdict_ledger.domain.papers.placing import ReviewPapers, StoredPaper
from verdict_ledger.domain.remedies import Job, remedy
from verdict_ledger.domain.rubrics.stages import in_order
from verdict_ledger.domain.text import counted
from verdict_ledger.projections.cards.searching import searchable
from verdict_ledger.projections.cards.table import CARDS
from verdict_ledger.projections.engine.store import Above, AnyOf, Where
from verdict_ledger.projections.papers.table import PAPERS, read_names, stored_papers
from verdict_ledger.projections.withdrawals.table import WITHDRAWN
from verdict_ledger.services.imports.counting import note_refusals
from verdict_ledger.services.imports.rehearsal import Refusals
from verdict_ledger.services.imports.report import ImportReport


class PapersChanged(Conflict):
    """The records were matched outside the lock, with papers that have since changed."""


class KnownPapers:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._reviews: dict[str, ReviewPapers] = {}
        # The stages that records were matched in, and the position up to which they were read.
        self._matched_in: list[str] = []
        self.read_to = 0

    def papers_of(self, rubric: str) -> ReviewPapers:
        if rubric not in self._reviews:
            with self._session.reading() as now:
                stages = in_order(now.governance, rubric) or [rubric]
                names = read_names(now.store, stages)
                self.read_to = self.read_to if self._reviews else now.position
            self._reviews[rubric] = ReviewPapers(
                names, partial(self._stored_papers, stages, rubric), partial(self._others, stages)
            )
        return self._reviews[rubric]

    def _stored_papers(self, stages: list[str], rubric: str) -> Iterator[StoredPaper]:
        self._matched_in = stages
        with self._session.reading() as now:
            yield from stored_papers(now.store, stages, rubric)

    def _others(self, stages: list[str], papers: set[str]) -> dict[str, bool]:
        """The review's items that no search has brought, and whether each has any text."""
        with self._session.reading() as now:
            cards = now.store.tally(CARDS, ("item", "key"), {"rubric": AnyOf(stages)})
            streams = AnyOf([stream for item, stream in cards if item not in papers])
            rows = now.store.tally(CARDS, ("item", "words"), {"key": streams})
        return {item: words != searchable(item) for item, words in sorted(rows)}

    def check_unchanged(self, now: LedgerView) -> None:
        """Stop the import if its papers have changed. Call it under the lock, before each batch."""
        if self._matched_in and now.position > self.read_to:
            changed: Where = {"found_at": Above(self.read_to), "rubric": AnyOf(self._matched_in)}
            if now.store.select(PAPERS, changed, limit=1):
                raise PapersChanged(
                    "Someone added, merged or separated papers during this import, so it stopped. "
                    "Run it again. Nothing will count twice."
                )

    def landed(self, commands: Spool, context: Context, report: ImportReport) -> Spool:
        """The commands, each with its paper's own id. A vote for an unknown paper is refused."""
        reviews = {r: self.papers_of(r) for r in commands.rubrics if self.papers_of(r).names.papers}
        # The reviews are large, and recording needs the memory.
        self._reviews = {}
        streams = (stream.split("/", 2) for _, stream, _ in (commands.items() if reviews else ()))
        paper_by_id: dict[tuple[str, str], str | LedgerError | None] = {}
        shared = []
        for _, rubric, name in streams:
            if review := reviews.get(rubric):
                if name not in review.names.papers and name not in review.others:
                    paper_by_id[rubric, name] = _paper_called(review, name)
                elif len(review.names.called(name)) > 1 and report.records == 0:
                    shared.append(name)
        if shared:
            report.files[-1].notes.append(
                f"Records of other papers also had {counted(len(shared), 'id')} of these, such as "
                f"{shared[0]}. Each was taken for the paper whose own id it is."
            )
        if not paper_by_id:
            return commands
        unknown = {key for key, paper in paper_by_id.items() if paper is None}
        if unknown:
            # A row with a text and no vote adds an item, so it is not refused. Nor is a row for a
            # withdrawn item, which other rules deal with.
            unmatched = [c for c in commands if (c.rubric, c.item) in unknown]
            votes = {str(c.origin) for c in unmatched if not isinstance(c, Submit | Tag)}
            texts = (c for c in unmatched if isinstance(c, Submit) and str(c.origin) not in votes)
            unknown -= {(c.rubric, c.item) for c in texts}
            with self._session.reading() as now:
                withdrawn = now.store.get(WITHDRAWN, [stream_of(*key) for key in unknown])
            paper_by_id |= {
                key: _no_paper(key[1]) for key in unknown if stream_of(*key) not in withdrawn
            }
        refusals: Refusals = []
        landed = Spool(context.scratch, _with_paper_ids(commands, paper_by_id, refusals))
        # A row that has both scores and tags, or scores and text, is named once.
        rows = {str(c.origin): (c, why) for c, why in sorted(refusals, key=_in_order)}
        note_refusals([*rows.values()], report)
        return landed


def _paper_called(review: ReviewPapers, name: str) -> str | LedgerError | None:
    try:
        return review.names.paper_called(name)
    except LedgerError as error:
        return error


def _no_paper(name: str) -> LedgerError:
    return NotFound(
        f"No paper has the id {quoted(name)}. Check the id, or import its search first."
        + remedy("A paper can also be added with ", Job("submit"), ".")
    )


def _in_order(refusal: tuple[Command, str]) -> tuple[str, int, str, bool]:
    """A sort key: by file and row, with a row's rating last."""
    origin = refusal[0].origin or Origin("", 0)
    row = str(origin.place)
    return origin.file, len(row), row, not isinstance(refusal[0], Tag | Submit)


def _with_paper_ids(
    commands: Spool,
    paper_by_id: dict[tuple[str, str], str | LedgerError | None],
    refusals: Refusals,
) -> Iterator[Command]:
    for command in commands:
        paper = paper_by_id.get((command.rubric, command.item))
        if isinstance(paper, LedgerError):
            refusals.append((command, paper.message))
        else:
            yield replace(command, item=paper) if paper else command
