"""What a receipt's own checkpoint vouches for: where its item's record ends.

Inclusion proofs show that events are in the log, but not that none was left off the end. So the
signer adds this to the checkpoint, as an extension line under the same signature.
"""

import json
from dataclasses import asdict, dataclass

from pydantic import TypeAdapter, ValidationError

from verdict_ledger.domain.errors import BadProof

_PREFIX = "verdict-ledger-receipt "


@dataclass(frozen=True, slots=True)
class ReceiptScope:
    rubric: str
    item: str
    # The position of the item's last event, and the rubric's last version.
    last_event: int
    rubric_version: int
    # The position that those are as of, or None for the whole checkpoint.
    as_of: int | None
    # How many texts those events had. None in receipts of releases before format 2.
    texts: int | None = None

    def line(self) -> str:
        return f"{_PREFIX}{json.dumps(asdict(self))}\n"


_SCOPE = TypeAdapter(ReceiptScope)


def scope_in(signed_text: str, rubric: str, item: str) -> ReceiptScope | None:
    """The scope that a checkpoint gives for this item, or None if it was not signed for it."""
    for line in signed_text.split("\n")[3:]:
        if line.startswith(_PREFIX):
            try:
                scope = _SCOPE.validate_json(line.removeprefix(_PREFIX))
            except ValidationError:
                raise BadProof("Its line about the receipt is of an unknown form.") from None
            if (scope.rubric, scope.item) == (rubric, item):
                return scope
    return None
