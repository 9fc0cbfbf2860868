"""What a form shows in its fields: given values, or else what was typed and then refused."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from hashlib import sha256


@dataclass(frozen=True)
class Fields:
    # Tells it from the page's other forms.
    form: str
    typed: Mapping[str, str] = field(default_factory=dict)
    errors: Mapping[str, str] = field(default_factory=dict)
    # Whether `typed` is what the user sent.
    again: bool = False

    def id(self, name: str) -> str:
        """A field may be named after a user's dimension, which need not be valid in an id."""
        return "f" + sha256(ascii((self.form, name)).encode()).hexdigest()[:10]


@dataclass
class Forms:
    """The forms of one page. Only the one that was sent gets its values and errors back."""

    refused: Fields | None = None
    _shown: set[str] = field(default_factory=set)

    def __call__(self, form: str, given: Mapping[str, str] | None = None) -> Fields:
        self._shown.add(form)
        if self.refused and self.refused.form == form:
            return self.refused
        return Fields(form, given or {})

    def stranded(self) -> list[str]:
        """Words typed into a form that the page no longer offers. Ask after rendering the page."""
        if not self.refused or self.refused.form in self._shown:
            return []
        return [text for name in ("note", "reason") if (text := self.refused.typed.get(name))]
