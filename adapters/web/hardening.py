"""Guards on every request: a limit on its body, checks on its query, and protective headers."""

from fastapi import HTTPException, Request
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from verdict_ledger.domain.errors import InvalidInput, quoted, suggestion
from verdict_ledger.domain.text import check_text

BODY_BYTES = 8 * 2**20
# These routes take large uploads. The files go to disk, and only once the user is known.
UPLOADS = UPLOAD_PATH, ATTACH_PATH, ATTACH_BY_API = (
    "/import/upload",
    "/documents/attach",
    "/api/v1/attach",
)
UPLOAD_BYTES = 200 * 2**20
_HEADERS = [
    (
        b"content-security-policy",
        b"default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self' data:; "
        b"connect-src 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'",
    ),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
    (b"cache-control", b"no-store"),
]


async def check_query(request: Request) -> None:
    for name, value in request.query_params.multi_items():
        check_text(value, name[:50])


def check_parameter_names(request: Request) -> None:
    """Refuse an unknown parameter. A misspelt one would silently switch off a gate or a filter."""
    route = request.scope["route"].dependant
    known = [field.alias for each in (route, *route.dependencies) for field in each.query_params]
    for name in request.query_params:
        if name not in known:
            raise InvalidInput(
                f"There is no parameter {quoted(name)}.{suggestion(name, known)}", name[:50]
            )


class Hardening:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers, size = Headers(raw=scope.get("headers", [])), 0
        has_files = headers.get("content-type", "").startswith("multipart/form-data")
        limit = UPLOAD_BYTES if has_files and scope["path"] in UPLOADS else BODY_BYTES
        stated = headers.get("content-length", "")

        def check(length: float) -> None:
            if length > limit:
                what = "upload" if has_files else "body"
                raise HTTPException(413, f"The {what} is over the limit of {limit // 2**20} MiB.")

        async def bounded() -> Message:
            nonlocal size
            check(float(stated) if stated.isdecimal() else 0)
            message = await receive()
            check(size := size + len(message.get("body", b"")))
            return message

        async def protected(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message.get("headers", []), *_HEADERS]
            await send(message)

        await self.app(scope, bounded, protected)
