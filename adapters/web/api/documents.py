"""The API's routes for full texts."""

from fastapi import Request
from pydantic import Field

from verdict_ledger.adapters.web import hardening
from verdict_ledger.adapters.web.access import API, Admitted
from verdict_ledger.adapters.web.api.bodies import Body
from verdict_ledger.adapters.web.api.router import ApiRouter
from verdict_ledger.adapters.web.uploading import DOCUMENTS_AT_ONCE, files_sent
from verdict_ledger.ledger import Ledger
from verdict_ledger.services.documents.attaching import Attached

router = ApiRouter("Full texts")
_FILES = {"type": "array", "items": {"type": "string", "format": "binary"}}
_FORM = {"type": "object", "required": ["files"], "properties": {"files": _FILES}}


class Detachment(Body):
    document: str = Field(description="The document's file name, or its digest.")
    reason: str = Field(description="Why, for whoever audits this later.")


router.query(
    "/documents",
    "list documents",
    Ledger.documents,
    "List the attached full texts, and the sources that still have none.",
)
router.query(
    "/document",
    "read a document",
    Ledger.document,
    "Give the text of a document's pages. `document` is its file's name or its digest.",
)
router.command(
    "/detach",
    "attach documents",
    Ledger.detach,
    Detachment,
    "Take a document out of use. Its text stays in the history until it is erased.",
)


@router.post(
    hardening.ATTACH_BY_API.removeprefix(API),
    "attach documents",
    openapi_extra={
        "requestBody": {"required": True, "content": {"multipart/form-data": {"schema": _FORM}}}
    },
)
def attach(
    visitor: Admitted,
    request: Request,
    paper: str | None = None,
    rubric: str | None = None,
    encoding: str | None = None,
    again: bool = False,
) -> Attached:
    """Attach PDFs or text files, and check the claims that quote them.

    Send a multipart form with up to 100 `files`, and give the options in the query. `paper` names
    their paper; by default each file is matched by its DOI or title. `again` attaches a file that
    was detached or replaced.

    Check `ok` in the reply. A file that is refused is listed with its `error`, and the others are
    still attached.
    """
    with files_sent(request, DOCUMENTS_AT_ONCE) as files:
        return visitor.ledger.attach(
            *files, paper=paper, rubric=rubric, encoding=encoding, again=again
        )
