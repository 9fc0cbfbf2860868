"""Reading a form, once it is known to have come from one of our own pages."""

import hmac
import re
from typing import Annotated

from fastapi import Depends, HTTPException, Request

from verdict_ledger.adapters.web.access import cookie_name
from verdict_ledger.adapters.web.hardening import BODY_BYTES
from verdict_ledger.domain.errors import InvalidInput


class Mistakes(InvalidInput):
    """Several fields are wrong at once."""

    def __init__(self, errors: dict[str, str]) -> None:
        field, message = next(iter(errors.items()))
        super().__init__(message, field)
        self.errors = errors


def is_own_page(address: str) -> bool:
    return bool(re.fullmatch(r"/([a-z][a-z/-]*)?(\?[!-~]*)?", address))


def form_token(request: Request) -> str:
    """Only a page that was served to this cookie can know it."""
    secret = request.cookies.get(cookie_name(request), "")
    return hmac.new(secret.encode(errors="replace"), b"form", "sha256").hexdigest()


async def read_form(request: Request) -> dict[str, str]:
    site, origin = request.headers.get("sec-fetch-site"), request.headers.get("origin")
    # Browsers send the first only over HTTPS or to loopback.
    if site not in ("same-origin", "none") and (
        site or (origin and origin.partition("://")[2] != request.headers.get("host"))
    ):
        raise HTTPException(403, "This form was sent from another site.")
    form = await request.form(max_files=0, max_part_size=BODY_BYTES)
    return {name: str(value).replace("\r\n", "\n") for name, value in form.items()}


async def signed_form(request: Request) -> dict[str, str]:
    form = await read_form(request)
    given = form.pop("csrf", "").encode(errors="replace")
    if not hmac.compare_digest(given, form_token(request).encode()):
        raise HTTPException(403, "This form is from another sign-in. Go back, and load it again.")
    return form


Form = Annotated[dict[str, str], Depends(signed_form)]


def whole_number(form: dict[str, str], name: str) -> int:
    """Of a hidden field, which only a forged or truncated form lacks."""
    try:
        return int(form.get(name, ""))
    except ValueError:
        raise InvalidInput(f"The form has no {name}. Load the page again.") from None


def scores_in(form: dict[str, str]) -> dict[str, str]:
    scores = {
        name.removeprefix("score."): v for name, v in form.items() if name.startswith("score.")
    }
    return {name: value for name, value in scores.items() if value.strip()}
