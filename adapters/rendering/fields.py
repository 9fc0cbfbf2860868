"""What a form shows in its fields: given values, or else what was typed and then refused."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from hashlib import sha256


@dataclass(frozen=True)
class Fields:
    """One form's values and errors, by the name of each field.

    `form` is an id that tells it from the page's other forms. `was_refused` is true if `typed` is
    what the user sent, and false if it is what the page filled in.
    """

    form: str
    typed: Mapping[str, str] = field(default_factory=dict)
    errors: Mapping[str, str] = field(default_factory=dict)
    was_refused: bool = False

    def id(self, name: str) -> str:
        """A field's HTML id. It is hashed, since a dimension's name need not be valid in an id."""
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

    def orphaned_text(self) -> list[str]:
        """Text typed into a form that the page no longer offers. Call it after rendering."""
        if not self.refused or self.refused.form in self._shown:
            return []
        return [text for name in ("note", "reason") if (text := self.refused.typed.get(name))]
