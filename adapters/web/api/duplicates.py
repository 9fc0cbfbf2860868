"""The API's routes for duplicate papers."""

from pydantic import Field, StrictInt

from verdict_ledger.adapters.web.api.bodies import Body
from verdict_ledger.adapters.web.api.router import ApiRouter
from verdict_ledger.ledger import Ledger

router = ApiRouter("Duplicates")


class AboutPapers(Body):
    item: str
    reason: str
    rubric: str | None = None
    seen: StrictInt | None = Field(
        None, ge=0, le=10**15, description="A list's `as_of`. A later word on these refuses it."
    )


class Merge(AboutPapers):
    other: str = Field(description="The paper that becomes part of `item`.")


class Separation(AboutPapers):
    other: str | None = None
    record: StrictInt | None = Field(None, description="With no `other`: its place in its file.")
    file: str | None = None


router.query("/duplicates", "see duplicates", Ledger.duplicates)
router.command("/duplicates/merge", "settle duplicates", Ledger.merge_duplicates, Merge)
router.command("/duplicates/separate", "settle duplicates", Ledger.separate_duplicates, Separation)
