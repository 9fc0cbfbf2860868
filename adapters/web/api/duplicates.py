"""The API's routes for duplicate papers."""

from pydantic import Field, StrictInt

from verdict_ledger.adapters.web.api.bodies import Body
from verdict_ledger.adapters.web.api.router import ApiRouter
from verdict_ledger.ledger import Ledger

router = ApiRouter("Duplicates")


class AboutPapers(Body):
    item: str = Field(description="One of the two papers, by any of its ids.")
    reason: str = Field(description="Why, for whoever audits this later.")
    rubric: str | None = None
    seen: StrictInt | None = Field(
        None,
        ge=0,
        le=10**15,
        description="The `as_of` of the list that you read. You get 409 if someone has settled "
        "either paper since.",
    )


class Merge(AboutPapers):
    other: str = Field(description="The paper that becomes part of `item`.")


class Separation(AboutPapers):
    other: str | None = Field(None, description="The other paper.")
    record: StrictInt | None = Field(
        None,
        description="In place of `other`: split off the merged record at this place in its file.",
    )
    file: str | None = Field(
        None, description="That record's file, if two records have the same place."
    )


router.query(
    "/duplicates",
    "see duplicates",
    Ledger.duplicates,
    """List the papers that have several records, and the pairs that may be one paper.

    `limit` and `offset` page through both lists.
    """,
)
router.command(
    "/duplicates/merge",
    "settle duplicates",
    Ledger.merge_duplicates,
    Merge,
    "Merge the paper `other` into the paper `item`, in every stage.",
)
router.command(
    "/duplicates/separate",
    "settle duplicates",
    Ledger.separate_duplicates,
    Separation,
    "Record that two papers are distinct: dismiss a suspected pair, or undo a merge.",
)
