"""Checking, drafting from and recording an upload, in the background."""

import logging
import threading
from collections.abc import Callable
from dataclasses import fields, replace
from inspect import signature
from time import monotonic
from typing import Any

from verdict_ledger.adapters.files.reading import Options
from verdict_ledger.adapters.files.searches.table import SearchOrVotes
from verdict_ledger.adapters.web.pages.importing.choices import (
    Typed,
    arguments,
    as_typed,
    for_importing,
)
from verdict_ledger.adapters.web.pages.importing.uploads import (
    JobResult,
    RubricText,
    Upload,
    UploadStage,
    uploads_of,
)
from verdict_ledger.adapters.web.replies import PageVisitor
from verdict_ledger.adapters.web.visitor import Visitor
from verdict_ledger.domain.errors import InvalidInput, LedgerError, quoted
from verdict_ledger.domain.remedies import Option, remedy
from verdict_ledger.services.imports.glance import Glance, glance_at
from verdict_ledger.services.imports.report import ImportReport

# Imports are recorded in batches of this size. A rater's save waits for at most one batch.
BATCH = 500
# A small file is done within this time, and then needs no page of progress.
PATIENCE_SECONDS = 1.0
LEDGER_CHANGED = (
    "Nothing was recorded, because the ledger has changed since you checked. "
    "This is how the import stands now."
)
STOPPED = (
    "The recording stopped. Whatever it had recorded stays. "
    "Check again to see what is left: only that will be recorded."
)


class ImportJob:
    def __init__(self, visitor: PageVisitor, upload: Upload) -> None:
        self.uploads, self.upload = uploads_of(visitor), upload
        self.user, self.ledger = visitor.user, visitor.ledger
        self._thread: threading.Thread | None = None

    def check(self, choices: Typed, warning: str = "") -> None:
        self._start(choices, lambda: replace(self._checked(choices), warning=warning))

    def draft(self, choices: Typed) -> None:
        self._start(choices, lambda: self._drafted(choices))

    def record(self, choices: Typed, *, skip_invalid: bool) -> None:
        """Record the upload. Only a search's description may differ from what was checked."""
        seen = self.upload.result
        self._start(choices, lambda: self._recorded(seen, choices, skip_invalid))

    def wait_a_moment(self) -> None:
        if self._thread:
            self._thread.join(PATIENCE_SECONDS)

    def _start(self, choices: Typed, work: Callable[[], JobResult]) -> None:
        self._begin_step("waiting")
        self._thread = threading.Thread(target=self._run, args=(choices, work), daemon=True)
        self._thread.start()

    def _run(self, choices: Typed, work: Callable[[], JobResult]) -> None:
        upload = self.upload
        with self.uploads.job_lock:
            try:
                result = work()
            except Exception as error:
                warning = STOPPED if upload.step == "recording" else ""
                glances = upload.result.glances
                result = JobResult(choices, glances, failure=_failure(error), warning=warning)
        with upload.lock:
            if result.recorded:
                upload.close_files()
            upload.result, upload.step, upload.used_at = result, None, monotonic()

    def _begin_step(self, step: UploadStage) -> None:
        self.upload.step, self.upload.progress = step, None

    def _checked(self, choices: Typed) -> JobResult:
        self._begin_step("checking")
        glances = self._glances(choices)
        try:
            return JobResult(
                choices, glances, self._import(choices, dry_run=True, skip_invalid=True)
            )
        except LedgerError as error:
            return JobResult(choices, glances, failure=_failure(error))

    def _recorded(self, seen: JobResult, choices: Typed, skip_invalid: bool) -> JobResult:
        if (fresh := self._checked(seen.choices)).report != seen.report:
            fresh = fresh if choices == seen.choices else self._checked(choices)
            return replace(
                fresh, warning=LEDGER_CHANGED if fresh.report else "Nothing was recorded."
            )
        self._begin_step("recording")
        before = self.ledger.position()
        report = self._import(choices, skip_invalid=skip_invalid)
        # The server records one upload at a time, so its user has no other import this new.
        newer = (each for each in self.ledger.imports().imports if each.position > before)
        number = next((each.number for each in newer if each.by == self.ledger.by), None)
        return replace(fresh, choices=choices, report=report, number=number)

    def _drafted(self, choices: Typed) -> JobResult:
        self._begin_step("drafting")
        file, taken = self.upload.files[0], signature(self.ledger.draft_rubric).parameters
        given = {name: value for name, value in arguments(choices).items() if name in taken}
        draft = self.ledger.draft_rubric(file, **given)
        origin = f"Drafted from {file.name}, taken to be {draft.layout}."
        if draft.doubt:
            origin += for_importing(
                f" {draft.doubt}"
                + remedy(
                    "Say which with ",
                    Option("wide"),
                    " or ",
                    Option("rater_from_file"),
                    ", and draft again.",
                )
            )
        if draft.ignored_columns:
            origin += f" Not taken for scores: {', '.join(draft.ignored_columns)}."
        needed = choices | as_typed(draft.options)
        if "rater" in choices:
            needed.pop("rater_from_file", None)
        text = RubricText(draft.toml, origin, needed)
        return JobResult(choices, self._glances(choices), draft=text)

    def _glances(self, choices: Typed) -> list[Glance]:
        # Tags have no bearing on the format, and `Options` takes them in another form.
        taken = {field.name for field in fields(Options)} - {"tags"}
        options = Options(**{name: v for name, v in arguments(choices).items() if name in taken})
        return [glance_at(file, options) for file in self.upload.files]

    def _import(self, choices: Typed, **how: Any) -> ImportReport:
        # `import_files` would take such a name for the path of a file on the server.
        if (rubric := choices.get("rubric", "")).lower().endswith(".toml"):
            raise InvalidInput(
                f"{quoted(rubric)} reads as a file's name, not a rubric's.", "rubric"
            )
        # Ask again whether they are blind, since items may have come in while the job waited.
        blind = not Visitor(self.user, self.ledger).sees_tags
        return self.ledger.import_files(
            *self.upload.files,
            **arguments(choices),
            **how,
            blind=blind,
            batch_size=BATCH,
            progress=self._advance,
        )

    def _advance(self, done: int, total: int) -> None:
        self.upload.progress = done, total


def _failure(error: Exception) -> LedgerError:
    """A copy of the error without its traceback, which would keep the whole file in memory."""
    if isinstance(error, SearchOrVotes):
        return SearchOrVotes(error.message, error.file, error.headings)
    if isinstance(error, LedgerError):
        return InvalidInput(error.message, getattr(error, "field", None))
    logging.getLogger("verdict_ledger").error("An import failed.", exc_info=error)
    return LedgerError("The server failed while working on this. Its log has the cause.")
