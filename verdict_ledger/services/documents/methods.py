"""`Ledger`'s methods that attach full texts, list them and read them."""

from dataclasses import dataclass
from os import PathLike

from verdict_ledger.core.arguments import check_page
from verdict_ledger.core.as_of import AsOf
from verdict_ledger.core.service import Service
from verdict_ledger.core.session import Progress
from verdict_ledger.domain.documents.events import DOCUMENTS_STREAM, DocumentDetached
from verdict_ledger.domain.errors import InvalidInput
from verdict_ledger.domain.text import check_reason
from verdict_ledger.projections.cards.table import CARDS
from verdict_ledger.projections.documents.listing import Documents, read_documents
from verdict_ledger.projections.documents.tracing import PaperName
from verdict_ledger.services.documents.attaching import Attached, Attaching


@dataclass(frozen=True, slots=True)
class DocumentText:
    file: str
    sha256: str
    # False once it has been detached or replaced.
    attached: bool
    erased: bool
    pages: list[str]


@dataclass(frozen=True, slots=True)
class Detached:
    file: str
    sha256: str
    # False for a repeat, which records nothing.
    recorded: bool
    # How many claims were checked again without it.
    claims: int


class FullTexts(Service):
    def attach(
        self,
        *paths: str | PathLike[str],
        paper: str | None = None,
        rubric: str | None = None,
        encoding: str | None = None,
        again: bool = False,
        progress: Progress | None = None,
    ) -> Attached:
        """Keep the text of PDFs or text files, and check the claims that quote them.

        Each file's paper is found by a DOI or title on its first pages, unless `paper` names it.
        `rubric` keeps to the review that it is a stage of. A file that was detached or replaced is
        left out, unless `again` or `paper` is given. A file that cannot be read is refused in the
        result, and the others are still attached, so look at `ok`.
        """
        if not paths or not all(isinstance(path, str | PathLike) for path in paths):
            raise InvalidInput("Give each path as its own argument, as in *paths.", "paths")
        return Attaching(self._session, paper, rubric, encoding, again).run(paths, progress)

    def detach(self, document: str, *, reason: str) -> Detached:
        """Take a document out of use, by its file's name or its digest. `attach` can undo that.

        Its text stays in the history until it is erased.
        """
        reason = check_reason(reason)
        with self._session.writing() as work:
            library = work.view.library
            found = library.one_called(document)
            if recorded := found.sha256 in library.attached:
                event = DocumentDetached(sha256=found.sha256, file=found.file, reason=reason)
                work.append(DOCUMENTS_STREAM, event)
                work.check_quotations()
            return Detached(found.file, found.sha256, recorded, work.checked.total())

    def documents(
        self, *, limit: int | None = None, offset: int = 0, as_of: AsOf = None
    ) -> Documents:
        """The attached documents, their claims' results, and the sources that have no text."""
        check_page(limit, offset)
        page = slice(offset, None if limit is None else offset + limit)
        with self._session.reading(as_of) as now:
            return read_documents(now.store, now.tracer, page, now.position)

    def document(self, document: str, *, as_of: AsOf = None) -> DocumentText:
        """The text of a document's pages, by its file's name or its digest."""
        with self._session.reading(as_of) as now:
            found = now.library.one_called(document)
            attached, pages = found.sha256 in now.library.attached, now.pages_of(found.sha256)
            return DocumentText(found.file, found.sha256, attached, found.erased, pages)


def lacking_text(ledger: Service, rubric: str) -> list[str]:
    """A stage's items that have no document of their own, less the claims, which cite one."""
    with ledger._session.reading() as now:
        rows = now.store.tally(CARDS, ("item", "source"), {"rubric": rubric})
        review = now.tracer.stages_of(rubric)[0]
        found = now.tracer.documents_of(
            [PaperName(review, item) for item, cites in rows if not cites]
        )
        return sorted(paper.item for paper, documents in found.items() if not documents)
