"""A judge's settings, adapted when its model refuses one."""

import threading
from typing import Any

from verdict_ledger.adapters.judge.faults import Fault, SchemaPart
from verdict_ledger.adapters.judge.forms import Schema
from verdict_ledger.adapters.judge.schemas import response_format

# What replaces a refused setting. The user chose any other on purpose, so it is never dropped.
_REPLACEMENTS = {"temperature": None, "max_tokens": "max_completion_tokens"}
_LOOSENED = {
    "enums": "refused an enum of numbers, so it was sent their range",
    "bounds": "refused minimum and maximum, so only the prompt gave the bounds",
    "format": "refused response_format, so only the prompt gave the schema",
}


class Settings:
    """Shared by a judge's calls, so that what one learns holds for the rest."""

    def __init__(self, asked: dict[str, Any]) -> None:
        # None drops a field.
        self._values, self._lock = asked, threading.Lock()
        self._without: frozenset[str] = frozenset()
        # Once the model has replied, a change would make one run two versions of the judge.
        self.settled = False
        self.changes: list[str] = []

    @property
    def used(self) -> dict[str, Any]:
        return {name: value for name, value in self._values.items() if value is not None}

    def fix_to(self, used: dict[str, Any]) -> None:
        """Use exactly these settings, as a trial that is resumed must."""
        self._values, self.settled = dict.fromkeys(self._values) | used, True

    def request(self, schema: Schema) -> dict[str, Any]:
        without = self._without
        reply_format = response_format(
            schema, string_enums="enums" in without, bounds="bounds" not in without
        )
        fields = {"response_format": None if "format" in without else reply_format} | self._values
        return {name: value for name, value in fields.items() if value is not None}

    def adapt(self, fault: Fault, schema: Schema, sent: dict[str, Any]) -> bool:
        """Adapt to a refusal, and say whether there is now a different request to try."""
        with self._lock:
            # Otherwise another call has adapted them since, perhaps for this very fault.
            if self.request(schema) == sent:
                if fault.unsupported and fault.unsupported in self.used:
                    self._replace(fault.unsupported)
                elif fault.refused_part and "response_format" not in self._values:
                    self._loosen(fault.refused_part, schema, sent)
            return self.request(schema) != sent

    def _replace(self, name: str) -> None:
        if self.settled or name not in _REPLACEMENTS:
            return
        instead, values = _REPLACEMENTS[name], self.used
        moved = {instead: values.get(instead, values[name])} if instead else {}
        self._values = self._values | {name: None} | moved
        outcome = f"{instead} took its place" if instead else "its own default held"
        self.changes.append(f"refused {name}, so {outcome}")

    def _loosen(self, refused: SchemaPart, schema: Schema, sent: dict[str, Any]) -> None:
        """Drop the part that was refused or, if that changes nothing, the whole format.

        The format is no part of a judge's version, so this may happen at any time in a run.
        """
        for part in (refused, "format"):
            self._without = self._without | {part}
            if self.request(schema) != sent:
                self.changes.append(_LOOSENED[part])
                return
