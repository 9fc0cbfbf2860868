"""What a comparison needs to know of one item: the judge's verdict, and the people's."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from verdict_ledger.domain.erasure.blanks import ERASED
from verdict_ledger.domain.items.content import alike
from verdict_ledger.domain.items.evolving import as_it_was
from verdict_ledger.domain.items.spacing import spaced_alike
from verdict_ledger.domain.items.state import Item
from verdict_ledger.domain.items.systems import INPUT
from verdict_ledger.domain.items.tags import value_of
from verdict_ledger.domain.judges.since_checked import doubts
from verdict_ledger.domain.judges.verdicts import (
    PeoplesVerdict,
    Reliance,
    judge_verdicts,
    latest_by,
    peoples_verdict,
    reliance_on,
)
from verdict_ledger.domain.record import Record
from verdict_ledger.domain.releases.differences import AnswerVerdict
from verdict_ledger.domain.rounds.events import RoundOpened
from verdict_ledger.domain.rounds.sampling import Redraw
from verdict_ledger.domain.rubrics.model import Verdict
from verdict_ledger.domain.rubrics.scoring import VERDICTS

Samples = Mapping[str, Redraw]


class SamplePlace(NamedTuple):
    """Where an item is in a random round's frame."""

    stratum: str
    drawn: bool
    # None until enough people have decided the very text that was drawn.
    label: Verdict | None


@dataclass(frozen=True, slots=True)
class Output:
    """One of a system's answers, with the judge's verdict and the people's."""

    item: str
    input: str | None
    tags: Mapping[str, str]
    # A hash of its query, if it has one that can be read.
    question: int | None
    # The judge's verdict in force, and the rating that gave it.
    verdict: Verdict | None
    rating: Reliance | None
    # Whether it has no verdict although the judge was asked.
    failed: bool
    people: PeoplesVerdict | None
    doubts: Sequence[str]
    rounds: Sequence[str]
    # By the name of each sample whose frame holds it.
    places: Mapping[str, SamplePlace]


def output_of(item: Item, judge: str | None, samples: Samples) -> Output:
    revision = item.latest
    rater, (people, votes) = revision.raters.get(judge or ""), peoples_verdict(revision)
    verdict = rater.verdict if rater else None
    failed = not verdict and bool(rater or judge in revision.failures)
    query, places = revision.content and revision.content.query, {}
    for name, sample in samples.items():
        label = people if people in VERDICTS and votes >= sample.opened.event.ratings else None
        # A failed call counts against a gate, so no other item's label may stand in for it.
        if not failed and (place := _place(item, judge, sample, label)):
            places[name] = place
    return Output(
        item.id,
        value_of(revision.tags, INPUT),
        revision.tags,
        hash(spaced_alike(query)) if query and query != ERASED else None,
        verdict,
        reliance_on(revision, rater) if rater and verdict else None,
        failed,
        people,
        [*doubts(item)] if people else (),
        [name for each in item.revisions for name in each.rounds],
        places,
    )


def _place(
    item: Item, judge: str | None, sample: Redraw, label: Verdict | None
) -> SamplePlace | None:
    opened = sample.opened
    if not sample.see(item):
        return None
    then, now = as_it_was(item, opened.position).latest.content, item.latest.content
    drawn = any(opened.event.round in revision.rounds for revision in item.revisions)
    if then and not (now and alike(then, now)):
        # The text changed after the draw. A drawn item stays in the sample with no label. If it
        # left, mending the sampled mistakes would flatter all the items that were not drawn.
        if not drawn:
            return None
        label = None
    stratum = sample.frame[item.id] or _first_verdict(item, judge, opened) or "unjudged"
    return SamplePlace(stratum, drawn, label)


def _first_verdict(item: Item, judge: str | None, opened: Record[RoundOpened]) -> Verdict | None:
    """The judge's verdict at the draw, or else its first. A later one may copy the label."""
    rater = item.latest.raters.get(judge or "")
    given = [rating.position for rating in rater.ratings] if rater else []
    for position in [opened.position, *(at for at in given if at > opened.position)]:
        if verdict := latest_by(judge_verdicts(as_it_was(item, position).latest), judge):
            return verdict
    return None


def _approves(verdict: str | None) -> bool | None:
    return verdict == "approved" if verdict in VERDICTS else None


def by_the_judge(outputs: Sequence[Output]) -> list[AnswerVerdict]:
    return [
        AnswerVerdict(output.input or output.item, _approves(output.verdict)) for output in outputs
    ]


def is_all_labelled(outputs: Sequence[Output]) -> bool:
    """People need not have rated an item on which the judge failed, which then stays unknown."""
    return any(output.people for output in outputs) and all(
        output.people or output.failed for output in outputs
    )


def by_people(outputs: Sequence[Output], sample: str | None) -> list[AnswerVerdict]:
    """People's labels. One outside the sample is not weighted, as it may be a chosen error."""
    return [
        AnswerVerdict(output.input or "", _approves(place.label), place.stratum, place.drawn)
        if (place := output.places.get(sample or ""))
        else AnswerVerdict(output.input or "", _approves(output.people))
        for output in outputs
    ]


def best_sample(outputs: Sequence[Output], samples: Samples) -> str | None:
    """The sample whose frame holds the most outputs, or the latest of those. Labels are ignored."""
    in_frame = {name: sum(name in output.places for output in outputs) for name in samples}
    usable = [name for name in samples if in_frame[name]]
    return max(
        usable, key=lambda name: (in_frame[name], samples[name].opened.position), default=None
    )
