"""What a caller may ask of an item. `Ledger.record` takes these in batches."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from verdict_ledger.domain.items.content import Content
from verdict_ledger.domain.items.events import Failure, Provenance
from verdict_ledger.domain.rubrics.model import Kind, Status, Verdict


@dataclass(slots=True)
class Origin:
    """Where in a file a command came from."""

    file: str
    # A row number, or a path within a JSON document.
    place: int | str
    # Its count among identical entries of that file, from 1. It is a duplicate if the ledger
    # already holds that many, which lets votes of A, B, A end at A and a re-import do nothing.
    occurrence: int = 1
    # The id is a row's number, and the checksum that showed it to be the same row was erased.
    unchecked: bool = False
    # The importer said that the file's ratings are about the text that the ledger has.
    keeps_text: bool = False
    # With the only text that an import gives an item: the tags that the import gives it too.
    tags: Mapping[str, str] | None = None

    def __str__(self) -> str:
        row = "row " if isinstance(self.place, int) else ""
        return f"{self.file}, {row}{self.place}"


@dataclass(slots=True, kw_only=True)
class Command:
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
    content: Content
    tags: Mapping[str, str] | None = None


@dataclass(slots=True, kw_only=True)
class Tag(Command):
    # An empty value removes that tag. Tags that are not named stay.
    tags: Mapping[str, str]
    # Whether it may add the item, so as to come before a rating that would have added it.
    create: bool = False


@dataclass(slots=True, kw_only=True)
class Find(Command):
    """A record of a search, placed with the paper that it is. `ItemFound` explains the fields."""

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
    """Bring an item into line with how it stands in the stage before."""

    stage: str
    status: Status
    # The position of its last event there.
    changed_at: int
    content: Content | None
    tags: Mapping[str, str] | None


@dataclass(slots=True, kw_only=True)
class AboutRevision(Command):
    # The revision that the author saw, by number or by its content. The default is the latest,
    # but see late_answers.py.
    revision: int | Content | None = None


@dataclass(slots=True, kw_only=True)
class ByJudge(AboutRevision):
    """What a judge's rating, or its failure, may say of the call behind it."""

    # Names the version of the judge's prompt. A new one is a new version of the judge.
    prompt_id: str | None = None
    # What the model was sent, in the OpenAI chat form, and what it sent back.
    messages: Sequence[Mapping[str, Any]] | None = None
    reply: str | None = None
    # The same in full, for a call that the ledger made.
    provenance: Provenance | None = None


@dataclass(slots=True, kw_only=True)
class Rate(ByJudge):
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
    # A position at which its author looked. Newer text, or a newer rubric, refuses it.
    seen: int | None = None
    # Statuses of the plan's aspects: by their words or as "#2", or one for each in order.
    aspects: Mapping[str, str] | Sequence[str | None] | None = None

    @property
    def rater_kind(self) -> Kind:
        by_model = self.model or self.prompt_id or self.messages or self.reply
        return self.kind or ("judge" if by_model else "human")


@dataclass(slots=True, kw_only=True)
class RecordFailure(ByJudge):
    rater: str
    failure: Failure
    detail: str
    model: str | None = None
    run: str | None = None
    trial: str | None = None


@dataclass(slots=True, kw_only=True)
class RecordFactuality(AboutRevision):
    score: float | str
    note: str | None = None
    supported: Sequence[str] | None = None
    refuted: Sequence[str] | None = None
    unclear: Sequence[str] | None = None


@dataclass(slots=True, kw_only=True)
class RecordLegacyVerdict(AboutRevision):
    rater: str
    verdict: Verdict
    note: str | None = None
    details: dict[str, Any] | None = None


@dataclass(slots=True, kw_only=True)
class Retract(AboutRevision):
    rater: str
    reason: str


@dataclass(slots=True, kw_only=True)
class RaiseFlag(AboutRevision):
    reason: str
    # A position at which its author looked. Newer text refuses it.
    seen: int | None = None


@dataclass(slots=True, kw_only=True)
class Reconcile(AboutRevision):
    reason: str
    verdict: Verdict | None = None
    scores: Mapping[str, object] | None = None
    # The position of the item's last event when its author looked. Anything newer refuses it.
    seen: int | None = None
    # If true, a verdict that its own final scores contradict is refused.
    consistent: bool | None = None


def content_in(command: Command) -> Content | None:
    """The content that a command gives its item, or by which it names a revision."""
    if isinstance(command, (Submit, Find)):
        return command.content
    seen = command.revision if isinstance(command, AboutRevision) else None
    return seen if isinstance(seen, Content) else None
