"""The rules for adopting a rubric or its next version.

`items/versions.py` has the rules for what that does to each item.
"""

from collections.abc import Collection
from dataclasses import dataclass
from functools import partial

from verdict_ledger.domain.decision import Decision, StreamEvent, Sweep, on_latest
from verdict_ledger.domain.erasure.blanks import RULING
from verdict_ledger.domain.errors import Conflict, Refused, suggestion
from verdict_ledger.domain.items.versions import redecide
from verdict_ledger.domain.remedies import Job, Option, remedy
from verdict_ledger.domain.rubrics.events import RUBRICS_STREAM, RubricAdopted
from verdict_ledger.domain.rubrics.model import Rubric
from verdict_ledger.domain.rubrics.scoring import widens
from verdict_ledger.domain.rubrics.stages import check_stage
from verdict_ledger.domain.rubrics.state import AdoptedRubrics
from verdict_ledger.domain.senate.events import SENATE_STREAM, MotionDecided
from verdict_ledger.domain.senate.state import Case, Senate
from verdict_ledger.domain.text import listed


@dataclass(frozen=True, slots=True)
class Adopt:
    """The command to adopt a rubric."""

    rubric: Rubric
    reason: str
    # Existing items keep the version that they have.
    from_now: bool = False
    # The version that its author replayed against.
    replacing: int | None = None


@dataclass(frozen=True, slots=True)
class InUse:
    """What the rules of adoption need to know about the rubric's items."""

    rated: bool = False
    # For each item, the version that it has or else the later one that it awaits.
    versions: Collection[int] = ()
    # The names of their tags.
    tags: Collection[str] = ()

    def any_older_than(self, version: int) -> bool:
        return any(used < version for used in self.versions)


def decide(adopted: AdoptedRubrics, command: Adopt, senate: Senate, use: InUse) -> Decision:
    name = command.rubric.name
    if changes_nothing(adopted, command, use):
        return []
    check_replacing(adopted, command)
    if RULING.match(command.reason):
        raise Refused("That reason reads as a ruling of the Senate. Put it in other words.")
    check_topic(command.rubric, use.tags)
    check_stage(command.rubric, adopted)
    if senate.members and use.rated:
        amend = Job("senate propose", "CASE", "amend", Option("file", "FILE"))
        raise Refused(
            f"A Senate is seated and {name} has ratings, so it changes only by vote."
            + remedy("Use ", Job("senate open", Option("reason", "WHY")), ", then ", amend, ".")
        )
    return adopt(adopted, command, senate.open_cases)


def check_replacing(adopted: AdoptedRubrics, command: Adopt) -> None:
    """Refuse if another version was adopted after the one that the author replayed against."""
    name = command.rubric.name
    version = len(adopted.rubrics.get(name, []))
    if version and command.replacing not in (None, version):
        raise Conflict(f"{name} has moved on to version {version}. Replay it again.")


def check_topic(rubric: Rubric, tags: Collection[str]) -> None:
    """Refuse a `topic` that is no item's tag, since a misspelt one would silently do nothing.

    It is allowed while there are no tags at all, because they may be imported later.
    """
    if (topic := rubric.policy.topic) and tags and topic not in tags:
        raise Refused(
            f"policy.topic is {topic!r}, but no item of {rubric.name} has that tag."
            f"{suggestion(topic, tags)} Tags: {listed(sorted(tags))}."
        )


def changes_nothing(adopted: AdoptedRubrics, command: Adopt, use: InUse) -> bool:
    """Whether this rubric is in force already, and adopting it would bring no older item along."""
    versions = adopted.rubrics.get(command.rubric.name)
    if not versions or not versions[-1].is_of(command.rubric):
        return False
    return command.from_now or not use.any_older_than(len(versions))


def adopt(
    adopted: AdoptedRubrics, command: Adopt, open_cases: list[Case], case: str | None = None
) -> Decision:
    """The events of an adoption. `case` is the Senate's case, if its ruling adopts the rubric."""
    name = command.rubric.name
    version = len(adopted.rubrics.get(name, [])) + 1
    from_now = command.from_now and version > 1
    event = RubricAdopted(
        version=version,
        rubric=command.rubric,
        reason=command.reason,
        from_now=from_now,
        case=case,
        widening=widens(command.rubric, adopted.rubrics.get(name, [])) or None,
    )
    items = [] if from_now else [Sweep(on_latest(partial(redecide, version=version)), name)]
    return [
        StreamEvent(RUBRICS_STREAM, event),
        *_lapse_amendments(open_cases, name, version),
        *items,
    ]


def _lapse_amendments(open_cases: list[Case], rubric: str, version: int) -> list[StreamEvent]:
    """End pending motions to amend the rubric, whose replays were against the old version."""
    note = f"rubric {rubric} moved on to version {version} after it was proposed"
    return [
        StreamEvent(SENATE_STREAM, MotionDecided(case=case.id, result="lapsed", note=note))
        for case in open_cases
        if case.pending
        and (amended := case.pending.proposed.event.rubric)
        and amended.name == rubric
    ]
