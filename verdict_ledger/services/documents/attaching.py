"""One call of `attach`: read each file outside the lock, find its paper, and record in batches."""

from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path

from verdict_ledger.adapters.files.documents import DocumentFile
from verdict_ledger.adapters.processes import workers_wanted
from verdict_ledger.core.progress import Progress
from verdict_ledger.core.session import Session
from verdict_ledger.core.unit_of_work import UnitOfWork
from verdict_ledger.core.view import LedgerView
from verdict_ledger.domain.decision import StreamEvent
from verdict_ledger.domain.documents.attaching import AttachOutcome, ReadFile, attach, replaced_by
from verdict_ledger.domain.documents.events import DOCUMENTS_STREAM, RESULTS, DocumentDetached
from verdict_ledger.domain.documents.library import Library
from verdict_ledger.domain.documents.matching import PaperMatcher
from verdict_ledger.domain.errors import InvalidInput
from verdict_ledger.domain.reporting import is_claim_or_answer
from verdict_ledger.services.stages import at_its_last_stage

# A batch is small, because its texts are held in memory, and other writers wait while its claims
# are checked.
FILES_AT_ONCE = 20


@dataclass(slots=True)
class AttachedFile:
    """What `attach` did with one file.

    - `outcome` is `attached` for a new document, or `replaced` if it took the place of an earlier
      file of that name. It is `updated` if a known text gained a name or a paper, and `unchanged`
      if nothing was new. A file is left out if it was `detached` or `erased` before, or is
      `refused` now.
    - `error` says why the file was refused, and begins with its name.
    - `scanned_pages` are the numbers of the pages that are only a picture. No quotation can be
      found on those.
    - `paper` is the id of the file's paper. If that is not sure, `candidates` has the papers that
      it may be, and the text is kept under the file's name alone.
    - `shares_name` is true if another document has the same name, so that a claim's source cannot
      tell the two apart.
    """

    file: str
    outcome: AttachOutcome = "refused"
    error: str | None = None
    sha256: str | None = None
    pages: int = 0
    scanned_pages: list[int] = field(default_factory=list)
    paper: str | None = None
    candidates: list[str] = field(default_factory=list)
    shares_name: bool = False


@dataclass(frozen=True, slots=True)
class Attached:
    """What `attach` did with its files.

    `ok` is false if a file was refused, or if it is not clear which paper a file belongs to.
    `quotations` counts the claims that this call checked, by their result.
    """

    ok: bool
    files: list[AttachedFile]
    quotations: dict[str, int]


class PaperFinder:
    """Finds documents' papers. It reads the ledger's papers once, for any number of documents."""

    def __init__(self, now: LedgerView, rubric: str | None = None) -> None:
        tracer = now.tracer
        reviews = tracer.stages_of(rubric)[:1] if rubric else tracer.reviews
        self._reviews = {review: PaperMatcher(tracer.citations(review)) for review in reviews}

    def find(self, pages: list[str], known: dict[str, str]) -> tuple[dict[str, str], list[str]]:
        """A document's paper in each review that is not in `known`, and any candidates."""
        matches = {
            review: matcher.match(pages)
            for review, matcher in self._reviews.items()
            if review not in known
        }
        found = {review: match.paper for review, match in matches.items() if match.paper}
        candidates = [paper for match in matches.values() for paper in match.candidates]
        return found, [] if found or known else candidates


class Attaching:
    def __init__(
        self,
        session: Session,
        paper: str | None,
        rubric: str | None,
        encoding: str | None,
        again: bool,
    ) -> None:
        self._session, self._encoding = session, encoding
        self._again = again or paper is not None
        self._results = Counter[str]()
        self._digests: set[str] = set()
        with session.reading() as now:
            now.check_rubric(rubric)
            self._named = {} if paper is None else _paper_named(now, paper, rubric)
            self._finder = None if self._named else PaperFinder(now, rubric)
            self._known = now.library.known

    def run(self, paths: Sequence[str | PathLike[str]], progress: Progress | None) -> Attached:
        files: list[AttachedFile] = []
        with ThreadPoolExecutor(max(1, workers_wanted())) as readers:
            for start in range(0, len(paths), FILES_AT_ONCE):
                batch, batch_paths = [], paths[start : start + FILES_AT_ONCE]
                for each in readers.map(self._read, batch_paths):
                    batch.append(each)
                    # A batch's last file counts as done only once the batch is recorded.
                    if progress and len(batch) < len(batch_paths):
                        progress(start + len(batch), len(paths))
                files += [report for report, _ in batch]
                if readable := [(report, file) for report, file in batch if file]:
                    with self._session.writing() as work:
                        self._record(work, readable)
                if progress:
                    progress(len(files), len(paths))
        ok = not any(file.error or file.candidates for file in files)
        return Attached(ok, files, {result: self._results[result] for result in RESULTS})

    def _read(self, path: str | PathLike[str]) -> tuple[AttachedFile, ReadFile | None]:
        report = AttachedFile(Path(path).name.encode(errors="replace").decode())
        try:
            file, pages = DocumentFile(path, self._encoding), list[str]()
            report.file, report.sha256 = file.name, file.sha256
            if file.sha256 not in self._known or self._encoding:
                pages, report.scanned_pages = file.read()
        except InvalidInput as error:
            report.error = error.message
            return report, None
        return report, ReadFile(file.name, file.sha256, pages)

    def _record(self, work: UnitOfWork, batch: list[tuple[AttachedFile, ReadFile]]) -> None:
        library = Library(work.view.log.streams([DOCUMENTS_STREAM]))
        for report, file in batch:
            self._record_one(work, library, report, file)
        work.check_quotations()
        self._results += work.checked
        # A paper may have been merged into another since its document came.
        attached = work.view.library.attached
        here = [
            (report, attached[file.sha256]) for report, file in batch if file.sha256 in attached
        ]
        papers = work.view.tracer.papers_of([document for _, document in here])
        for report, document in here:
            report.paper = next((paper.item for paper in papers[document.sha256]), None)

    def _record_one(
        self, work: UnitOfWork, library: Library, report: AttachedFile, file: ReadFile
    ) -> None:
        digest, current = file.sha256, library.attached.get(file.sha256)
        is_known, its_papers = digest in library.known, current.papers if current else {}
        if is_known:
            work.flush()
        recorded = work.view.pages_of(digest) if is_known else []
        papers = self._named
        if self._finder:
            papers, report.candidates = self._finder.find(file.pages or recorded, its_papers)
        replaced = (
            replaced_by(library, file, its_papers | papers) if self._again or not is_known else []
        )
        if any(old.sha256 in self._digests for old in replaced):
            report.error = f"{file.name}: another of these files has that name. Rename one."
            return
        is_read_anew = bool(
            current and not current.erased and file.pages and file.pages != recorded
        )
        if is_read_anew:
            # The file was read in another encoding. Detach it first, so that its claims are checked
            # again.
            detached = DocumentDetached(sha256=digest, file=file.name, replaced_by=digest)
            _append(work, library, [StreamEvent(DOCUMENTS_STREAM, detached)])
            work.check_quotations()
            work.checked.clear()
        file = file._replace(pages=[] if file.pages == recorded else file.pages)
        report.outcome, events = attach(
            library, file, its_papers | papers, again=self._again or is_read_anew
        )
        _append(work, library, events)
        report.pages = library.known[digest].pages
        if digest in library.attached:
            self._digests.add(digest)
            report.shares_name = len(library.called(file.name)) > 1
        else:
            report.candidates = []


def _append(work: UnitOfWork, library: Library, events: list[StreamEvent]) -> None:
    for stream, event in events:
        record = work.append(stream, event)
        if stream == DOCUMENTS_STREAM:
            library.evolve(record)


def _paper_named(now: LedgerView, name: str, rubric: str | None) -> dict[str, str]:
    item = at_its_last_stage(now, name, rubric, any_stage=True)
    if is_claim_or_answer(item.latest.content):
        raise InvalidInput(
            f"{item.id!r} is a claim or an answer, and no paper. A claim finds a document by its "
            "source, which may be the file's name.",
            "paper",
        )
    review, paper = now.tracer.name_of(item)
    return {review: paper}


def after_new_papers(session: Session, rubrics: list[str]) -> None:
    """Join documents that came first to their new papers, and check the claims that cite them."""
    with session.reading() as now:
        if not (now.library.attached and any(map(now.tracer.may_have_papers, rubrics))):
            return
        found = [*_newly_found(now)]
    with session.writing() as work:
        library = Library(work.view.log.streams([DOCUMENTS_STREAM]))
        for digest, papers in found:
            if (document := library.attached.get(digest)) and not document.papers:
                _append(
                    work, library, attach(library, ReadFile(document.file, digest, []), papers)[1]
                )
        work.check_quotations()


def _newly_found(now: LedgerView) -> Iterator[tuple[str, dict[str, str]]]:
    without_paper = [one for one in now.library.attached.values() if not (one.papers or one.erased)]
    finder = PaperFinder(now) if without_paper else None
    for document in without_paper:
        if finder and (papers := finder.find(now.pages_of(document.sha256), {})[0]):
            yield document.sha256, papers
