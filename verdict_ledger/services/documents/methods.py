"""`Ledger`'s methods that attach full texts, list them and read them."""

from dataclasses import dataclass
from os import PathLike

from verdict_ledger.core.arguments import check_page
from verdict_ledger.core.as_of import AsOf
from verdict_ledger.core.progress import Progress
from verdict_ledger.core.service import Service
from verdict_ledger.domain.documents.events import DOCUMENTS_STREAM, DocumentDetached
from verdict_ledger.domain.errors import InvalidInput
from verdict_ledger.domain.text import check_reason
from verdict_ledger.projections.cards.table import CARDS
from verdict_ledger.projections.documents.listing import Documents, read_documents
from verdict_ledger.projections.documents.tracing import PaperName
from verdict_ledger.services.documents.attaching import Attached, Attaching


@dataclass(frozen=True, slots=True)
class DocumentText:
    """The text of one document.

    `pages` has the text of each page, and `sha256` is the digest of the file. `attached` is false
    once the document has been detached or replaced. `erased` is true if its text was erased.
    """

    file: str
    sha256: str
    attached: bool
    erased: bool
    pages: list[str]


@dataclass(frozen=True, slots=True)
class Detached:
    """The document that `detach` took out of use.

    `recorded` is false if it was detached already. `claims` is how many claims were checked again
    without it.
    """

    file: str
    sha256: str
    recorded: bool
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

        A file that cannot be read raises no error. It is marked as refused in the result, and the
        other files are still attached, so look at `ok`.

        Args:
            paths: The files. Each is a PDF, or plain text in a `.txt` or `.md` file.
            paper: The paper that the files belong to, by any of its ids. By default, each file's
                paper is found by a DOI or title on its first two pages.
            rubric: Look for the paper only in the review that has this stage.
            encoding: A text file's encoding, such as `cp1251`. By default it is detected.
            again: Attach a file even if it was detached or replaced before. Giving `paper` does
                that too.
            progress: Called with how much is done and the total, as the work goes on.
        """
        if not paths or not all(isinstance(path, str | PathLike) for path in paths):
            raise InvalidInput("Give each path as its own argument, as in *paths.", "paths")
        return Attaching(self._session, paper, rubric, encoding, again).run(paths, progress)

    def detach(self, document: str, *, reason: str) -> Detached:
        """Take a document out of use, and check the claims that quote it again.

        Its text stays in the log until it is erased. `attach` with `again=True` brings it back.

        Args:
            document: The file's name, or at least the first 12 characters of its digest.
            reason: Why, for whoever audits this later.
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
        """List the attached documents, their claims' results, and the sources that have no text.

        Args:
            limit: The most documents to list. The default is all of them.
            offset: How many documents to skip first.
            as_of: A position, time or date to answer as of. The default is now.
        """
        check_page(limit, offset)
        page = slice(offset, None if limit is None else offset + limit)
        with self._session.reading(as_of) as now:
            return read_documents(now.store, now.tracer, page, now.position)

    def document(self, document: str, *, as_of: AsOf = None) -> DocumentText:
        """Read the text of a document's pages, even if it has been detached.

        Args:
            document: The file's name, or at least the first 12 characters of its digest.
            as_of: A position, time or date to answer as of. The default is now.
        """
        with self._session.reading(as_of) as now:
            found = now.library.one_called(document)
            attached, pages = found.sha256 in now.library.attached, now.pages_of(found.sha256)
            return DocumentText(found.file, found.sha256, attached, found.erased, pages)


def lacking_text(ledger: Service, rubric: str) -> list[str]:
    """A stage's papers that have no document. Claims, which cite a source, are left out."""
    with ledger._session.reading() as now:
        rows = now.store.tally(CARDS, ("item", "source"), {"rubric": rubric})
        review = now.tracer.stages_of(rubric)[0]
        found = now.tracer.documents_of(
            [PaperName(review, item) for item, cites in rows if not cites]
        )
        return sorted(paper.item for paper, documents in found.items() if not documents)
