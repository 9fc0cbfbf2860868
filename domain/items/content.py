"""The content of an item, and when two versions of it count as the same."""

from collections.abc import Callable, Collection
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from verdict_ledger.domain.erasure import blanks
from verdict_ledger.domain.items.conversations import Messages, turns_of
from verdict_ledger.domain.items.spacing import differ_only_in_spacing, spaced_alike

TextKind = Literal["claim", "answer", "text"]
# The fields that raters judge, called the substance. A change to one starts a revision.
_SUBSTANCE = ("text", "evidence", "requirement", "query", "plan", "messages")
# The fields that can be erased, each with the function that gives its erased form.
BLANKS: dict[str, Callable[[Any], Any]] = {
    **dict.fromkeys(("text", "evidence", "query", "source"), blanks.words),
    "plan": blanks.plan,
    "messages": blanks.conversation,
    "details": blanks.fields,
}


class Content(BaseModel):
    """What is rated: a claim with its evidence, an answer with its query, or a conversation.

    - `text`: The claim, the answer or any other text to be rated.
    - `requirement`: The id of the sub-requirement that a claim addresses.
    - `plan`: The aspects that an answer should cover, each a dict with the key `aspect`.
    - `details`: Anything else that is stored with the item, such as a paper's citation.
    - `messages`: A conversation, in the OpenAI chat form.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    text: str | None = None
    evidence: str | None = None
    requirement: str | None = None
    query: str | None = None
    plan: list[dict[str, Any]] | None = None
    source: str | None = None
    details: dict[str, Any] | None = None
    messages: Messages | None = None

    @property
    def has_text(self) -> bool:
        """False for a plan that has no answer yet."""
        return bool(self.text or self.messages)

    @property
    def is_empty(self) -> bool:
        return not ((self.text or "").strip() or (self.query or "").strip() or self.messages)

    @property
    def gist(self) -> str | None:
        return gist_of(self.query, self.text, self.messages)

    @property
    def substance(self) -> tuple[object, ...]:
        """The fields that raters judge, with their spacing made uniform."""
        return tuple(spaced_alike(getattr(self, name)) for name in _SUBSTANCE)

    def restates(self, other: "Content") -> bool:
        """Whether the other has the same substance, in each field that this one gives."""
        return self is other or alike(self, other, self.model_fields_set)

    def erased(self) -> set[str]:
        """The names of the fields whose text was erased."""
        return {n for n, blank in BLANKS.items() if (v := getattr(self, n)) and v == blank(v)}

    @property
    def legible(self) -> bool:
        """Whether none of the substance was erased."""
        return self.erased().isdisjoint(_SUBSTANCE)

    def without(self, names: Collection[str]) -> "Content":
        """A copy in which these fields were not given."""
        return type(self)(**{n: getattr(self, n) for n in self.model_fields_set if n not in names})

    def laid_over(self, earlier: "Content") -> "Content":
        """This content, with the fields that it does not give taken from the earlier one.

        A new revision does not inherit the text, the messages or any erased field.
        """
        given = {name: getattr(self, name) for name in self.model_fields_set}
        if self.restates(earlier):
            return earlier.model_copy(update={n: given[n] for n in given.keys() - _SUBSTANCE})
        dropped = dict.fromkeys(["text", "messages", *earlier.erased()])
        return earlier.model_copy(update=dropped | given)


def gist_of(query: str | None, text: str | None, messages: Messages | None) -> str | None:
    """The words that represent an item in a list.

    For a conversation, a user's turn is preferred, since many share one system message.
    """
    if query or text or not messages:
        return query or text
    turns = sorted(turns_of(messages), key=lambda turn: turn.role != "user")
    return next((turn.text for turn in turns if turn.text), None)


def alike(one: Content, other: Content, names: Collection[str] = _SUBSTANCE) -> bool:
    """Whether these fields of their substance are the same, apart from spacing."""
    one_fields, other_fields = one.__dict__, other.__dict__
    return all(
        one_fields[name] == other_fields[name]
        or differ_only_in_spacing(one_fields[name], other_fields[name])
        for name in _SUBSTANCE
        if name in names
    )
