"""Distinctions that PRISMA 2020 asks for, and that an item's status does not make."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from verdict_ledger.domain.items.content import Content
from verdict_ledger.domain.items.events import RaterScored, RatingRetracted
from verdict_ledger.domain.items.outcomes import Conflict, reason_dimensions
from verdict_ledger.domain.items.state import Item, Revision
from verdict_ledger.domain.items.status import status_of
from verdict_ledger.domain.record import Record
from verdict_ledger.domain.rubrics.model import label_text
from verdict_ledger.domain.rubrics.scoring import VERDICTS, Assessment, Scorer

# Papers with the same value of this tag are reports of one study.
STUDY = "study"
_NOT_RETRIEVED = re.compile(r"(?<![a-z])not[ _-]retrieved", re.IGNORECASE)


def means_not_retrieved(reason: str) -> bool:
    """Whether a reason for rejection says that the report could not be obtained.

    Nobody assessed such a report, so it does not count as an exclusion.
    """
    return bool(_NOT_RETRIEVED.search(reason))


def seeks_reports(scorer: Scorer) -> bool:
    """Whether a stage's raters can say that a report was not retrieved."""
    reasons = (scorer.scales[name].dimension.labels for name in reason_dimensions(scorer))
    return any(means_not_retrieved(label_text(label)) for labels in reasons for label in labels)


def is_claim_or_answer(content: Content | None) -> bool:
    """Whether the content has a field that no paper has. Plain text or a bare id may be a paper."""
    return content is not None and any(
        (content.evidence, content.requirement, content.query, content.plan, content.messages)
    )


def is_between_people(item: Item, revision: Revision, conflict: Conflict) -> bool:
    """Whether there would have been a conflict without any model's rating."""
    records = [r for r in item.records if r.event.revision == revision.number]
    people = {r.event.rater for r in records if type(r.event) is RaterScored}
    if people.issuperset([*revision.heard_from, *revision.raters]):
        return True
    if conflict.late and (final := status_of(revision)) in VERDICTS:
        since = (rater for name, rater in revision.unsettled.items() if name in people)
        if any(rater.verdict not in (None, final) for rater in since):
            return True
    return _people_ever_differed(revision, records)


def _people_ever_differed(revision: Revision, records: Iterable[Record[Any]]) -> bool:
    """A person may have changed or retracted the rating since, so their ratings are replayed."""
    ratings: defaultdict[str, list[Record[Any]]] = defaultdict(list)
    current: dict[str, Assessment] = {}
    for record in records:
        if type(event := record.event) is RatingRetracted:
            ratings.pop(event.rater, None)
            current.pop(event.rater, None)
        elif type(event) is RaterScored:
            ratings[event.rater].append(record)
            assessment = current[event.rater] = revision.merged(
                ratings[event.rater], revision.scorer
            )
            if any(_differ(revision.scorer, assessment, other) for other in current.values()):
                return True
    return False


def _differ(scorer: Scorer, one: Assessment, other: Assessment) -> bool:
    if {one.verdict, other.verdict} == {*VERDICTS}:
        return True
    return bool(scorer.policy.consensus) and any(
        other.scores.get(name, score) != score for name, score in one.scores.items()
    )
