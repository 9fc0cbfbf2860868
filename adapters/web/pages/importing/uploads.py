"""Uploaded files and rubrics that are being written, kept between one page and the next.

The files have no name on disk, so they go with the process however it ends.
"""

import secrets
import threading
from dataclasses import dataclass, field
from time import monotonic
from typing import Literal

from verdict_ledger.adapters.files.source import OpenFile
from verdict_ledger.adapters.web.outcomes import Recent
from verdict_ledger.adapters.web.pages.importing.choices import Typed
from verdict_ledger.adapters.web.replies import PageVisitor
from verdict_ledger.domain.errors import LedgerError, Refused
from verdict_ledger.services.imports.glance import Glance
from verdict_ledger.services.imports.report import ImportReport

FILES = 20
UPLOADS_PER_USER = 5
IDLE_SECONDS = 3600

UploadStage = Literal["waiting", "checking", "drafting", "recording"]


def new_id() -> str:
    return secrets.token_hex(8)


@dataclass(frozen=True)
class RubricText:
    toml: str
    # Where it came from, in words.
    origin: str
    # If it was drafted from an upload: the choices that importing that upload then needs.
    choices: Typed = field(default_factory=dict)


@dataclass(frozen=True)
class JobResult:
    """What came of an upload's last job."""

    choices: Typed
    glances: list[Glance] = field(default_factory=list)
    report: ImportReport | None = None
    failure: LedgerError | None = None
    # Why the job did not do what the user asked, if it did not.
    warning: str = ""
    draft: RubricText | None = None
    # Its number among the imports, once it has recorded anything.
    number: int | None = None
    # The form to record an upload sends this back, to show which result its user saw.
    id: str = field(default_factory=new_id)

    @property
    def recorded(self) -> bool:
        return bool(self.report and not self.report.dry_run)


@dataclass
class Upload:
    user: str
    files: list[OpenFile]
    result: JobResult
    # None unless a job is under way.
    step: UploadStage | None = None
    progress: tuple[int, int] | None = None
    id: str = field(default_factory=new_id)
    used_at: float = field(default_factory=monotonic)
    # Held while deciding to start a job, or to let the files go.
    lock: threading.RLock = field(default_factory=threading.RLock)
    timer: threading.Timer | None = None
    gone: bool = False

    @property
    def names(self) -> list[str]:
        return [file.name for file in self.files]

    def close_files(self) -> None:
        for file in self.files:
            file.close()


class Uploads:
    def __init__(self) -> None:
        self._kept: dict[str, Upload] = {}
        self.texts = Recent[RubricText]()
        self._adding = threading.Lock()
        # One job at a time, since each holds its files in memory.
        self.job_lock = threading.Lock()

    def add(self, user: str, files: list[OpenFile], choices: Typed) -> Upload:
        """Keep an upload. If its user has too many, their oldest idle one is discarded."""
        upload = Upload(user, files, JobResult(choices))
        with self._adding:
            theirs = sorted(
                self.of(user), key=lambda each: (not each.result.recorded, each.used_at)
            )
            if len(theirs) >= UPLOADS_PER_USER and not any(map(self.discard, theirs)):
                upload.close_files()
                raise Refused(f"You have {len(theirs)} imports under way. Wait for one to end.")
            self._kept[upload.id] = upload
        self._discard_when_idle(upload)
        return upload

    def of(self, user: str) -> list[Upload]:
        return [upload for upload in tuple(self._kept.values()) if upload.user == user]

    def find(self, user: str, wanted: str) -> Upload | None:
        if (upload := self._kept.get(wanted)) and upload.user == user:
            upload.used_at = monotonic()
            return upload
        return None

    def discard(self, upload: Upload) -> bool:
        """Close and forget an upload. Returns false, and does nothing, if a job is using it."""
        with upload.lock:
            if not upload.step:
                upload.gone = True
                upload.close_files()
                self._kept.pop(upload.id, None)
                if upload.timer:
                    upload.timer.cancel()
            return upload.gone

    def _discard_when_idle(self, upload: Upload) -> None:
        left = upload.used_at + IDLE_SECONDS - monotonic()
        if left > 0 or not self.discard(upload):
            upload.timer = threading.Timer(
                left if left > 0 else IDLE_SECONDS, self._discard_when_idle, [upload]
            )
            upload.timer.daemon = True
            upload.timer.start()


def uploads_of(visitor: PageVisitor) -> Uploads:
    uploads: Uploads = visitor.state.uploads
    return uploads
