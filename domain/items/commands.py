"""What a caller may ask of an item. `Ledger.record` takes these in batches."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from verdict_ledger.domain.items.content import Content
from verdict_ledger.domain.items.events import Failure, Provenance
from verdict_ledger.domain.record import timestamp
from verdict_ledger.domain.rubrics.model import Kind, Status, Verdict


@dataclass(slots=True)
class Origin:
    """The place in a file that a command came from."""

    file: str
    # A row number, or a path within a JSON document.
    place: int | str
    # Which of the file's identical entries this is, counting from 1. The entry is a duplicate if
    # the ledger already has that many. So votes of A, B, A end at A, and importing the file again
    # records nothing.
    occurrence: int = 1
    # True if the item's id is a row number whose checksum was erased. The ledger then cannot check
    # that the number still means the same row.
    unchecked: bool = False
    # The user gave `--keep-text`: the file's ratings are about the text that the ledger has.
    keeps_text: bool = False
    # If this is the only text that the import gives the item: the tags that the import also gives
    # it.
    tags: Mapping[str, str] | None = None

    def __str__(self) -> str:
        row = "row " if isinstance(self.place, int) else ""
        return f"{self.file}, {row}{self.place}"


@dataclass(slots=True, kw_only=True)
class Command:
    """What every command has: the item that it is about, and that item's rubric."""

    rubric: str
    item: str
    # A retry with the same key records nothing; the same key with other content is refused.
    key: str | None = None
    occurred_at: datetime | None = None
    origin: Origin | None = None
    # Set by `Ledger.record`: a digest of all the commands that came under one key.
    batch: str | None = None


@dataclass(slots=True, kw_only=True)
class Submit(Command):
    """Add an item, or give it new content. See `Ledger.submit`."""

    content: Content
    tags: Mapping[str, str] | None = None


@dataclass(slots=True, kw_only=True)
class Tag(Command):
    """Set or remove some of an item's tags. See `Ledger.tag`."""

    # An empty value removes that tag. Tags that are not named stay.
    tags: Mapping[str, str]
    # Whether to create a missing item. An import needs that for tags that come before the rating
    # which would have created the item.
    create: bool = False


@dataclass(slots=True, kw_only=True)
class Find(Command):
    """Record that one record of a search is this paper. `ItemFound` explains the fields."""

    content: Content
    # A digest that is the same for every copy of the file, however it is named or saved.
    search: str
    record: int
    mark: str
    ids: list[str]
    ground: str | None = None
    suspects: dict[str, str] | None = None
    restates: int | None = None


@dataclass(slots=True, kw_only=True)
class Advance(Command):
    """Bring an item up to date with its status in the stage before."""

    stage: str
    status: Status
    # The position of the item's last event in the stage before.
    changed_at: int
    content: Content | None
    tags: Mapping[str, str] | None


@dataclass(slots=True, kw_only=True)
class AboutRevision(Command):
    """A command that is about one revision of an item."""

    # The revision that the author saw, by number or by its content. The default is the latest,
    # unless that would be ambiguous: see late_answers.py.
    revision: int | Content | None = None


@dataclass(slots=True, kw_only=True)
class ByJudge(AboutRevision):
    """A command that may describe the call to a judge that it came from."""

    # Names the version of the judge's prompt. A new one is a new version of the judge.
    prompt_id: str | None = None
    # What the model was sent, in the OpenAI chat form, and what it sent back.
    messages: Sequence[Mapping[str, Any]] | None = None
    reply: str | None = None
    # The full record of the call, if the ledger made the call itself.
    provenance: Provenance | None = None


@dataclass(slots=True, kw_only=True)
class Rate(ByJudge):
    """Give a rater's scores for an item. `Ledger.rate` explains the fields."""

    rater: str
    scores: Mapping[str, object]
    # If none is given, a rating with a model or a call is a judge's, and any other is a person's.
    kind: Kind | None = None
    note: str | None = None
    model: str | None = None
    run: str | None = None
    stated_verdict: Verdict | None = None
    stated_composite: float | None = None
    details: dict[str, Any] | None = None
    # In a trial, a judge's rating decides nothing. A new name opens one.
    trial: str | None = None
    round: str | None = None
    # The position at which the author saw the item. The rating is refused if the text or the rubric
    # has changed since.
    seen: int | None = None
    # Statuses of the plan's aspects: by their words or as "#2", or one for each in order.
    aspects: Mapping[str, str] | Sequence[str | None] | None = None

    @property
    def rater_kind(self) -> Kind:
        by_model = self.model or self.prompt_id or self.messages or self.reply
        return self.kind or ("judge" if by_model else "human")


@dataclass(slots=True, kw_only=True)
class RecordFailure(ByJudge):
    """Record that a call to a judge gave no rating.

    `failure` is `unusable`, `refused`, `cut_off` or `no_reply`, and `detail` says more.
    """

    rater: str
    failure: Failure
    detail: str
    model: str | None = None
    run: str | None = None
    trial: str | None = None


@dataclass(slots=True, kw_only=True)
class RecordFactuality(AboutRevision):
    """Record how factual a verifier found an answer to be. See `Ledger.factuality`."""

    score: float | str
    note: str | None = None
    supported: Sequence[str] | None = None
    refuted: Sequence[str] | None = None
    unclear: Sequence[str] | None = None


@dataclass(slots=True, kw_only=True)
class RecordLegacyVerdict(AboutRevision):
    """Record a judge's verdict that has no scores."""

    rater: str
    verdict: Verdict
    note: str | None = None
    details: dict[str, Any] | None = None


@dataclass(slots=True, kw_only=True)
class Retract(AboutRevision):
    """Take back a rater's scores on one revision. See `Ledger.retract`."""

    rater: str
    reason: str


@dataclass(slots=True, kw_only=True)
class RaiseFlag(AboutRevision):
    """Flag an item for a person to look at. See `Ledger.flag`."""

    reason: str
    # The position at which the author saw the item. The flag is refused if the text has changed
    # since.
    seen: int | None = None


@dataclass(slots=True, kw_only=True)
class Reconcile(AboutRevision):
    """Give the final word on an item. See `Ledger.reconcile`."""

    reason: str
    verdict: Verdict | None = None
    scores: Mapping[str, object] | None = None
    # The position of the item's last event when the author saw it. The reconciliation is refused if
    # there is a newer event.
    seen: int | None = None
    # If true, a verdict that its own final scores contradict is refused.
    consistent: bool | None = None


def stored_time(command: Command) -> str | None:
    """The command's time in the form that a record stores, if it has one."""
    return timestamp(command.occurred_at) if command.occurred_at else None


def content_in(command: Command) -> Content | None:
    """The content that a command gives its item, or by which it names a revision."""
    if isinstance(command, (Submit, Find)):
        return command.content
    seen = command.revision if isinstance(command, AboutRevision) else None
    return seen if isinstance(seen, Content) else None
