"""What came of each user's last few forms, kept for the page that follows to show."""

import secrets
from collections import defaultdict, deque
from dataclasses import dataclass, field

from verdict_ledger.adapters.rendering.fields import Fields

# The query parameter that names an outcome.
RESULT = "result"
KEPT = 8


@dataclass(frozen=True)
class FormResult:
    notice: str | None = None
    refused: Fields | None = None
    status: int = 200
    # False if the database was lost while it was committing.
    certain: bool = True
    id: str = field(default_factory=lambda: secrets.token_hex(8))


class FormResults:
    def __init__(self) -> None:
        self._kept: dict[str, deque[FormResult]] = defaultdict(lambda: deque(maxlen=KEPT))

    def keep(self, user: str, outcome: FormResult) -> str:
        self._kept[user].append(outcome)
        return outcome.id

    def find(self, user: str, wanted: str | None) -> FormResult | None:
        return next((each for each in tuple(self._kept[user]) if each.id == wanted), None)

    def forget_all_but(self, user: str, wanted: str | None) -> None:
        """After a success, what earlier pages said may no longer be true."""
        self._kept[user] = deque(filter(None, [self.find(user, wanted)]), maxlen=KEPT)
