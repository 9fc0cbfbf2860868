"""A judge's settings, as its model turns out to take them."""

import threading
from typing import Any

from verdict_ledger.adapters.judge.faults import Fault
from verdict_ledger.adapters.judge.forms import Schema
from verdict_ledger.adapters.judge.schemas import response_format

# What takes a refused setting's place. Any other was chosen on purpose, and is not ours to drop.
_INSTEAD = {"temperature": None, "max_tokens": "max_completion_tokens"}


class Settings:
    """Shared by a judge's calls, so that what one learns holds for the rest."""

    def __init__(self, asked: dict[str, Any]) -> None:
        # None drops a field.
        self._values, self._string_enums, self._lock = asked, False, threading.Lock()
        # Once the model has replied, a change would make one run two versions of the judge.
        self.settled = False
        self.changes: list[str] = []

    @property
    def used(self) -> dict[str, Any]:
        return {name: value for name, value in self._values.items() if value is not None}

    def keep_to(self, used: dict[str, Any]) -> None:
        self._values, self.settled = dict.fromkeys(self._values) | used, True

    def request(self, schema: Schema) -> dict[str, Any]:
        own = {"response_format": response_format(schema, string_enums=self._string_enums)}
        return {name: value for name, value in (own | self._values).items() if value is not None}

    def adapt(self, fault: Fault) -> None:
        with self._lock:
            self._string_enums |= fault.wants_string_enums
            name, values = fault.unsupported or "", self.used
            if self.settled or name not in _INSTEAD or name not in values:
                return
            instead = _INSTEAD[name]
            moved = {instead: values.get(instead, values[name])} if instead else {}
            self._values = self._values | {name: None} | moved
            outcome = f"{instead} took its place" if instead else "its own default held"
            self.changes.append(f"refused {name}, so {outcome}")
