"""Files to download. Each is written whole before any is sent, so a failure is an error page."""

import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from tempfile import TemporaryFile
from typing import IO

from fastapi import HTTPException, Response
from fastapi.responses import StreamingResponse


def download(write: Callable[[IO[bytes]], object], *name: object, ending: str) -> Response:
    try:
        with ExitStack() as close_on_failure:
            file = close_on_failure.enter_context(TemporaryFile())
            write(file)
            file.flush()
            close_on_failure.pop_all()
    except OSError as error:
        cause = f"The server could not write the file to its temporary folder: {error.strerror}."
        raise HTTPException(503, cause) from None
    stem = "-".join(re.sub(r"[^A-Za-z0-9_]+", "-", str(part)) for part in name if part)
    headers = {
        "Content-Disposition": f'attachment; filename="{stem}.{ending}"',
        "Content-Length": str(file.tell()),
    }
    return StreamingResponse(_chunks(file), headers=headers, media_type="application/octet-stream")


def _chunks(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        file.seek(0)
        while part := file.read(2**18):
            yield part
