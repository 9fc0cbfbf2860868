"""The form that checks a receipt."""

from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from fastapi import Depends, Request
from starlette.datastructures import UploadFile

from verdict_ledger.adapters.files.source import Source
from verdict_ledger.adapters.web.outcomes import FormResult
from verdict_ledger.adapters.web.pages.forms import errors_beside, signed_form
from verdict_ledger.domain.errors import InvalidInput
from verdict_ledger.domain.proofs.signing import Verifier
from verdict_ledger.services.proofs.receipts import ReceiptCheck, check_receipt


@dataclass(frozen=True, kw_only=True)
class CheckedReceipt(FormResult):
    """The outcome of checking a receipt. One that fails is shown as a result, not a form error."""

    check: ReceiptCheck
    key: str
    own_key: bool


async def _upload(request: Request) -> tuple[bytes, str]:
    # Read the form here, allowing a file. The request caches it, and `signed_form` reuses it.
    async with request.form(max_files=1) as sent:
        request.state.typed = typed = await signed_form(request)
        file = sent.get("receipt")
        return await file.read() if isinstance(file, UploadFile) else b"", typed.get("key", "")


ReceiptUpload = Annotated[tuple[bytes, str], Depends(_upload)]


def check_upload(data: bytes, typed_key: str, own_keys: list[str]) -> CheckedReceipt:
    if not data:
        raise InvalidInput("Choose a receipt's file.", "receipt")
    if "\n\n— ".encode() in data:
        raise InvalidInput(
            "This is a checkpoint. A receipt is the JSON file from an item's page.", "receipt"
        )
    if not (keys := [typed_key] if typed_key.strip() else own_keys[::-1]):
        raise InvalidInput("Give the verifier key that was published with the receipt.", "key")
    # `Ledger.check_receipt` would take a key for the name of one of the server's files.
    verifiers = [Verifier.parse(key) for key in keys]
    with TemporaryDirectory() as folder, errors_beside("receipt", InvalidInput):
        (path := Path(folder, "This is no receipt")).write_bytes(data)
        document = Source(path).document
    checks = [(check_receipt(document, key), str(key)) for key in verifiers]
    check, key = next((pair for pair in checks if pair[0].ok), checks[0])
    return CheckedReceipt(check=check, key=key, own_key=key in own_keys)
