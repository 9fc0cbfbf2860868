"""What a server's error means. Servers word errors differently, and some send them with a 200."""

import json
import re
from dataclasses import dataclass
from typing import Any, Literal

# Only "passing" is worth a retry. "filtered" and "too_long" are about one item.
Kind = Literal["passing", "filtered", "too_long", "no_credit", "rejected"]
# What a server can refuse of the reply's schema: enums of numbers, bounds, or the whole format.
SchemaPart = Literal["enums", "bounds", "format"]

_CODES: dict[str, Kind] = {
    "insufficient_quota": "no_credit",
    "content_filter": "filtered",
    "content_policy_violation": "filtered",
    "responsibleaipolicyviolation": "filtered",
    "context_length_exceeded": "too_long",
    "exceed_context_size_error": "too_long",
    "string_above_max_length": "too_long",
}
# These hold for the whole account, though some servers send them as one request's fault.
_NO_CREDIT = re.compile(r"credit balance is too low|key limit exceeded|billing hard limit", re.I)
_BAD_KEY = re.compile(
    r"api key (is )?(not valid|invalid|expired)|(invalid|incorrect) api key", re.I
)
_FILTERED = re.compile(r"was flagged|request blocked|content (management )?(policy|filter)", re.I)
_TOO_LONG = re.compile(
    r"maximum (context|model) length|(exceed|longer than).{0,30}context (length|size|window|limit)"
    r"|prompt is too long|exceeds the maximum number of tokens",
    re.I,
)
_UNSUPPORTED = re.compile(
    r"(?:unsupported (?:parameter|value)|unknown parameter|unrecognized request argument supplied)"
    r"\W+(\w+)|['`](\w+)['`][^.]{0,40}? (?:is not supported|does not support|is deprecated)",
    re.I,
)
_NUMBERED_ENUM = re.compile(r"enum.{0,40}(only allowed for string|type_string)", re.I)
_FORMAT = re.compile(r"(response|output|output_config)[_. ](format|schema)|json_schema", re.I)
_BOUNDS = re.compile(r"\b(minimum|maximum)\b", re.I)
_NOT_TAKEN = re.compile(r"unavailable|unsupported|not (support|permitted|available)", re.I)
# Google's APIs give the wait among an error's details, and send no Retry-After.
_RETRY_DELAY = re.compile(r'"retryDelay": "(\d+(?:\.\d+)?)s"')
_CHARACTERS_READ = 10_000


@dataclass(frozen=True, slots=True)
class Fault:
    status: int
    kind: Kind
    # The request's field that the model does not take.
    unsupported: str | None = None
    refused_part: SchemaPart | None = None
    # The seconds that the error's body asks us to wait.
    delay: float = 0


def fault_of(status: int, body: str) -> Fault:
    """Classify an error. If it came with a 200, use the status in its body, or else 502."""
    error = _error_in(body)
    metadata = error.get("metadata")
    metadata = metadata if isinstance(metadata, dict) else {}
    if status < 300:
        code = str(error.get("code"))
        status = int(code) if re.fullmatch(r"[45]\d\d", code, re.A) else 502
    # A gateway passes on its provider's error as `raw`. Other fields may quote the item.
    provider_error = _error_in(str(metadata.get("raw", "")))
    message = f"{error.get('message', '')} {provider_error.get('message', '')}"[:_CHARACTERS_READ]
    for name in ("code", "type", "error_type"):
        for part in (error, metadata, provider_error):
            if kind := _CODES.get(str(part.get(name)).lower()):
                return Fault(status, kind)
    if status in (400, 403) and _NO_CREDIT.search(message):
        return Fault(status, "no_credit")
    if status in (400, 403) and _BAD_KEY.search(message):
        return Fault(401, "rejected")
    if status == 413 or (status != 429 and _TOO_LONG.search(message)):
        return Fault(status, "too_long")
    if status in (408, 409, 429) or status >= 500:
        delay = _RETRY_DELAY.search(
            json.dumps([error.get("details"), provider_error.get("details")])
        )
        return Fault(status, "passing", delay=float(delay[1]) if delay else 0)
    if "flagged_input" in metadata or _FILTERED.search(message):
        return Fault(status, "filtered")
    named = _UNSUPPORTED.search(message)
    setting = named[1] or named[2] if named else None
    return Fault(status, "rejected", setting, _refused_part(message))


def _refused_part(message: str) -> SchemaPart | None:
    if _NUMBERED_ENUM.search(message):
        return "enums"
    if not _NOT_TAKEN.search(message):
        return None
    return "bounds" if _BOUNDS.search(message) else "format" if _FORMAT.search(message) else None


def _error_in(body: str) -> dict[str, Any]:
    try:
        document = json.loads(body)
        # Gemini puts its error in a list.
        document = document[0] if isinstance(document, list) else document
        choice = (document.get("choices") or [{}])[0]
        error = document.get("error") or choice.get("error") or document
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return {"message": body}
    return error if isinstance(error, dict) else {"message": error}
