"""Receiving files. Each handler asks for them, so nothing is stored until the user is known."""

from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import SpooledTemporaryFile

from anyio import from_thread
from fastapi import HTTPException, Request
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile
from starlette.requests import ClientDisconnect

from verdict_ledger.adapters.files.source import OpenFile
from verdict_ledger.adapters.web.access import API
from verdict_ledger.adapters.web.pages.forms import signed_form
from verdict_ledger.domain.errors import InvalidInput
from verdict_ledger.domain.text import check_text

DOCUMENTS_AT_ONCE = 100
_NAME_CHARACTERS = 255


async def receive(request: Request, most: int) -> list[OpenFile]:
    """Read up to `most` files. A page's other fields are left in `request.state.typed`."""
    try:
        parts = await request.form(max_files=most, max_fields=20, max_part_size=4096)
    except ClientDisconnect:
        raise InvalidInput("The upload was cut short.") from None
    except OSError as error:
        raise HTTPException(503, f"The server cannot store the upload: {error.strerror}.") from None
    try:
        if not request.url.path.startswith(API):
            request.state.typed = await signed_form(request)
        elif others := sorted(parts.keys() - {"files"}):
            raise InvalidInput(
                "The body takes only `files`. Give options in the query.", others[0][:50]
            )
        sent = [p for p in parts.getlist("files") if isinstance(p, UploadFile) and p.filename]
        if not sent:
            raise InvalidInput("Choose a file.", "files")
        return [await run_in_threadpool(_as_held_file, part) for part in sent]
    except BaseException:
        await parts.close()
        raise


@contextmanager
def files_sent(request: Request, most: int) -> Iterator[list[OpenFile]]:
    """As `receive`, for a handler that is not async. The files are closed afterwards."""
    files = from_thread.run(receive, request, most)
    try:
        yield files
    finally:
        for file in files:
            file.close()


def _as_held_file(part: UploadFile) -> OpenFile:
    # Some clients send the folder too, and a browser escapes quotation marks.
    name = (part.filename or "").replace("\\", "/").rpartition("/")[2].replace("%22", '"')
    if not 0 < len(check_text(name, "The file's name").strip(".")) <= _NAME_CHARACTERS:
        raise InvalidInput(f"Give the file a name of up to {_NAME_CHARACTERS} characters.", "files")
    if isinstance(part.file, SpooledTemporaryFile):
        part.file.rollover()
    return OpenFile(name, part.file)
