"""The notices that `watch` sends. A notice holds no item's text, and nobody's reasons."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from hashlib import sha256
from typing import Literal, NamedTuple

from verdict_ledger.domain.judges.certificates import CertificateState
from verdict_ledger.domain.rubrics.state import AdoptedRubrics
from verdict_ledger.domain.senate.events import MotionProposed
from verdict_ledger.domain.senate.state import Senate
from verdict_ledger.domain.text import listed
from verdict_ledger.projections.drift.sentences import alert_in_brief
from verdict_ledger.projections.drift.table import read_alerts
from verdict_ledger.projections.engine.store import Store
from verdict_ledger.projections.judges.lapses import lapses_to_notify
from verdict_ledger.projections.reports.redo import describe_redo, ended_at, read_redo
from verdict_ledger.projections.reports.senate import motion_words, opened_on

NoticeType = Literal[
    "alert.raised",
    "case.opened",
    "case.ruled",
    "case.redone",
    "certificate.lapsed",
    "certificate.restored",
]

# Chat services make mentions and disguised links of these, and each has its own way to escape them.
_LOOKALIKES = str.maketrans("<>@[]", "\u2039\u203a\uff20\uff3b\uff3d")
# Control characters, and those that reorder or break the line around them.
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


@dataclass(frozen=True, slots=True)
class Notice:
    """A message about an alert, a case or a certificate.

    - `id`: the same after a retry, a restart, a rebuild or a restore. Use it to drop repeats.
    - `type`: `alert.raised`, `case.opened`, `case.ruled` when a motion carries, `case.redone` when
      the last item of a redo is decided again, `certificate.lapsed` or `certificate.restored`.
    - `position`: where in the log it happened. Several notices can share a position.
    - `text`: plain sentences, with no item's text and nobody's reasons or notes.
    - `subject`: the id of the alert or the case, or the position of the certificate.
    - `timestamp`: when that position was recorded, in UTC, however much later the notice is sent.
    """

    id: str
    type: NoticeType
    position: int
    text: str
    subject: str
    timestamp: str


class NoticeDraft(NamedTuple):
    """A notice before it has its id and time, and before its text is made safe for chat."""

    position: int
    type: NoticeType
    subject: str
    text: str


def notices_after(
    store: Store,
    senate: Senate,
    adopted: AdoptedRubrics,
    certificates: list[CertificateState],
    after: int,
    store_at: Callable[[int], Store],
) -> list[NoticeDraft]:
    """Every notice after a position, in order. `store_at` gives the tables as of a position."""
    found = [*_alerts(store), *_cases(senate, adopted), *_lapses(store, certificates, after)]
    found += _redos(store, senate, after, store_at)
    return sorted(draft for draft in found if draft.position > after)


def notice_of(draft: NoticeDraft, root: bytes, recorded_at: str) -> Notice:
    """`root` is the log's Merkle root at that position, so no other history gives the same id."""
    position, kind, subject, text = draft
    digest = sha256(root + f"{kind}\n{subject}".encode()).hexdigest()
    plain = _CONTROL.sub("\ufffd", text).translate(_LOOKALIKES)
    return Notice(f"notice-{digest[:32]}", kind, position, plain, subject, recorded_at)


def _alerts(store: Store) -> Iterator[NoticeDraft]:
    for alert in read_alerts(store):
        text = f"Alert {alert.id} under rubric {alert.rubric}: {alert_in_brief(alert)}"
        yield NoticeDraft(alert.position, "alert.raised", alert.id, text)


def _lapses(
    store: Store, certificates: list[CertificateState], after: int
) -> Iterator[NoticeDraft]:
    for standing in certificates:
        event, subject = standing.record.event, str(standing.record.position)
        certificate = f"The certificate of {event.rater} under rubric {event.rubric}"
        for position, lapse in lapses_to_notify(store, standing, after):
            yield NoticeDraft(
                position, "certificate.lapsed", subject, f"{certificate} lapsed. {lapse.text}"
            )
        for one in standing.restorations:
            text = f"{certificate} is restored. The retest {one.retest} found the judge unchanged."
            yield NoticeDraft(one.position, "certificate.restored", subject, text)


def _cases(senate: Senate, adopted: AdoptedRubrics) -> Iterator[NoticeDraft]:
    for case in senate.cases.values():
        opened = case.opened
        about = opened_on(opened.event)
        text = f"{opened.by} opened {case.id}{about}. {listed(opened.event.electorate)} can vote."
        yield NoticeDraft(opened.position, "case.opened", case.id, text)
        for motion in case.motions:
            if carried := motion.carried:
                what = _motion(motion.proposed.event, carried.position, adopted)
                text = (
                    f"The Senate ruled on {case.id}: the motion to {what} carried, "
                    f"with {motion.ayes} of {len(motion.electorate)} in favour."
                )
                yield NoticeDraft(carried.position, "case.ruled", case.id, text)


def _redos(
    store: Store, senate: Senate, after: int, store_at: Callable[[int], Store]
) -> Iterator[NoticeDraft]:
    """The counts are those of that moment, so the text is the same whenever it is sent."""
    for case in senate.cases.values():
        ruling = case.ruling
        if ruling and ruling.motion == "redo" and (end := ended_at(store, case.id, after)):
            how = describe_redo(read_redo(store_at(end), case.id))
            text = f"The work of {ruling.rater} has been redone, as {case.id} ruled: {how}."
            yield NoticeDraft(end, "case.redone", case.id, text)


def _motion(proposed: MotionProposed, carried_at: int, adopted: AdoptedRubrics) -> str:
    if proposed.rubric:
        name = proposed.rubric.name
        earlier = sum(record.position < carried_at for record in adopted.adoptions.get(name, ()))
        return f"amend rubric {name} to version {earlier + 1}"
    return motion_words(proposed.motion, proposed.rater)
