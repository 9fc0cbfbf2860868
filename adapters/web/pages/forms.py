"""Reading a form, once it is known to have come from one of our own pages."""

import hmac
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

from fastapi import Depends, HTTPException, Request
from starlette.exceptions import HTTPException as StarletteHTTPException

from verdict_ledger.adapters.web.access import session_secret
from verdict_ledger.adapters.web.hardening import BODY_BYTES
from verdict_ledger.domain.errors import InvalidInput, LedgerError
from verdict_ledger.domain.text import check_text

SAY_WHY = "Say why, for whoever audits this later."


class Mistakes(InvalidInput):
    """Several fields are wrong at once."""

    def __init__(self, errors: dict[str, str]) -> None:
        field, message = next(iter(errors.items()))
        super().__init__(message, field)
        self.errors = errors


class PrefillErased(InvalidInput):
    """A field was filled in with stored text that has since been erased. It comes back empty."""

    def __init__(self, field: str) -> None:
        super().__init__(
            "The earlier words here were erased or replaced while you had this page open. "
            "Write it afresh, and save again.",
            field,
        )


class OtherSignIn(HTTPException):
    """A form's token is not this session's, as after signing in again in another tab."""

    def __init__(self) -> None:
        super().__init__(403, "This form is from an earlier sign-in. Load its page again.")


def is_own_page(address: str) -> bool:
    return bool(re.fullmatch(r"/([a-z][a-z/-]*)?(\?[!-~]*)?", address))


def form_token(request: Request) -> str:
    """The token against forged forms. Only a page that was served to this session holds it."""
    secret = session_secret(request)
    return hmac.new(secret.encode(errors="replace"), b"form", "sha256").hexdigest()


async def read_form(request: Request) -> dict[str, str]:
    """A form's fields. It is refused if it was sent from another site."""
    site, origin = request.headers.get("sec-fetch-site"), request.headers.get("origin")
    # Browsers send Sec-Fetch-Site only over HTTPS or to loopback. Without it, Origin decides.
    if site not in ("same-origin", "none") and (
        site or (origin and origin.partition("://")[2] != request.headers.get("host"))
    ):
        raise HTTPException(403, "This form was sent from another site.")
    form = await request.form(max_files=0, max_part_size=BODY_BYTES)
    return {name: str(value).replace("\r\n", "\n") for name, value in form.items()}


async def signed_form(request: Request) -> dict[str, str]:
    """As `read_form`, and also refused unless it has this session's form token."""
    form = await read_form(request)
    given = form.pop("csrf", "").encode(errors="replace")
    if not hmac.compare_digest(given, form_token(request).encode()):
        raise OtherSignIn
    return form


Form = Annotated[dict[str, str], Depends(signed_form)]


async def unsaved_answers(request: Request) -> tuple[str, list[tuple[str, str]]]:
    """The page that a form came from, and its answers, to show to someone who was signed out."""
    if request.headers.get("content-type", "").startswith("multipart/"):
        return "/", []
    try:
        form = await read_form(request)
    except StarletteHTTPException:
        # The form came from another site, so its words must not be shown as the user's own.
        return "/", []
    # A form's hidden fields come first, and the last of them is named "form".
    names = list(form)[list(form).index("form") + 1 :] if "form" in form else []
    typed = [(name.removeprefix("score."), form[name]) for name in names if form[name].strip()]
    return back if is_own_page(back := form.get("back", "")) else "/", typed


def public_origin(request: Request) -> str:
    """The server's address as the browser knows it, whatever a proxy passes on.

    A form's origin has been checked by `read_form`.
    """
    origin = request.headers.get("origin", "") if request.method == "POST" else ""
    return origin if "://" in origin else f"{request.url.scheme}://{request.url.netloc}"


def whole_number(form: dict[str, str], name: str) -> int:
    """The number in a hidden field. Only a forged or truncated form lacks it."""
    try:
        return int(form.get(name, ""))
    except ValueError:
        raise InvalidInput(f"The form has no {name}. Load the page again.") from None


def require(form: dict[str, str], needed: dict[str, str]) -> None:
    """Refuse empty fields. `needed` maps each field to the message that asks for it."""
    if empty := {name: words for name, words in needed.items() if not form.get(name, "").strip()}:
        raise Mistakes(empty)


@contextmanager
def errors_beside(field: str, *kinds: type[LedgerError]) -> Iterator[None]:
    """Show errors of these kinds beside `field`. Use it where no other field can cause them."""
    try:
        yield
    except kinds as error:
        raise InvalidInput(error.message, field) from None


def reason_in(form: dict[str, str], if_empty: str | None = None) -> str:
    """The form's reason. It may be empty, unless `if_empty` has the words that ask for it."""
    with errors_beside("reason", InvalidInput):
        reason = check_text(form.get("reason", ""), "This text").strip()
    if if_empty and not reason:
        raise InvalidInput(if_empty, "reason")
    return reason
