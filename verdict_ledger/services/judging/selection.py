"""Which items a judge is asked about, and in what order."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from hashlib import sha256

from verdict_ledger.adapters.judge.call import Judge
from verdict_ledger.adapters.judge.forms import form_for
from verdict_ledger.core.view import LedgerView
from verdict_ledger.domain.documents.showing import ShownToJudge
from verdict_ledger.domain.exact import mean
from verdict_ledger.domain.items.content import Content
from verdict_ledger.domain.items.events import JudgeRuled, TrialRated
from verdict_ledger.domain.items.retractions import retracted_raters
from verdict_ledger.domain.items.state import Item, Revision, stream_of
from verdict_ledger.domain.items.status import status_of
from verdict_ledger.domain.items.tags import Wanted, has_tags
from verdict_ledger.domain.items.versions import saw_other_wording
from verdict_ledger.domain.judges.certificates import CertificateState
from verdict_ledger.domain.judges.versions import prompt_id_of
from verdict_ledger.projections.cards.queries import having_tags
from verdict_ledger.projections.cards.table import CARDS
from verdict_ledger.projections.cards.tags import checked_where
from verdict_ledger.projections.rounds.report import round_view

# The label of a run that asks again about uncovered ratings.
UNCOVERED = "uncovered"
Judgeable = Iterable[tuple[Item, ShownToJudge]]


@dataclass(frozen=True, slots=True)
class Chosen:
    """The filters by which the user chose a run's items."""

    items: list[str]
    status: str | None
    where: Wanted | None
    round: str | None

    def streams(self, now: LedgerView, rubric: str) -> list[str]:
        named = list(dict.fromkeys(now.item(item, rubric).stream for item in self.items))
        streams = named or _unwithdrawn(now, rubric)
        if self.round is not None:
            drawn = round_view(now.store, now.round(self.round, rubric)).remaining
            in_round = {stream_of(rubric, item) for item in drawn}
            streams = [stream for stream in streams if stream in in_round]
        tags = checked_where(now.store, rubric, self.where)
        streams = having_tags(now.store, streams, tags, rubric)
        if self.status is None:
            return streams
        return [item.stream for item in now.items(streams) if status_of(item.latest) == self.status]


def _unwithdrawn(now: LedgerView, rubric: str) -> list[str]:
    with_cards = now.store.tally(CARDS, ("key",), {"rubric": rubric})
    return [stream for stream in now.item_streams(rubric) if (stream,) in with_cards]


@dataclass(frozen=True, slots=True)
class Due:
    """The items that a judge is to be asked about, in order."""

    # The judge, with the label of this run.
    judge: Judge
    streams: list[str]
    considered: int
    # Of those that are not due: how many it has rated, and how many of them under other words.
    rated: int
    stale: int = 0


@dataclass(frozen=True, slots=True)
class _Candidate:
    """What decides whether a judge is asked about an item, and how soon."""

    stream: str
    pending: bool
    # Whether this judge's rating was retracted, or it is pending after another's was.
    retracted: bool
    # The position and run of the judge's present rating. The position is 0 if it has none.
    position: int
    run: str | None
    # Whether this run's model and prompt gave that rating.
    by_this_version: bool
    # Whether the judge has not rated it, or it waits for a rating under a newer rubric version.
    outdated: bool
    # The position of the judge's last call if that failed, and otherwise 0.
    failed_at: int
    stale: bool


def can_be_judged(revision: Revision, shown: ShownToJudge) -> bool:
    # A paper that has only an id can still be judged by its full text.
    scorer, content = (
        revision.rating_scorer,
        revision.content or (Content() if shown.documents else None),
    )
    return content is not None and content.legible and bool(form_for(scorer, content).scales)


def is_borderline(revision: Revision, judge: str, panel: list[str]) -> bool:
    """Whether the first judge's composite, or else the other raters' mean, is borderline.

    The panel's own scores never count.
    """
    others = {n: r.current.composite for n, r in revision.raters.items() if n not in panel}
    composites = [others[judge]] if others.get(judge) is not None else list(others.values())
    composite = mean([composite for composite in composites if composite is not None])
    return (
        composite is not None
        and not revision.reconciliation
        and revision.scorer.is_borderline(composite)
    )


def select_items(items: Judgeable, judge: Judge, position: int, *, again: bool, stale: bool) -> Due:
    candidates = [_candidate(item, shown, judge) for item, shown in items]
    if again and not judge.run:
        judge = replace(judge, run=_pass_label("again", candidates, position))
    due, left = list[_Candidate](), list[_Candidate]()
    for candidate in candidates:
        wanted = (
            candidate.stale
            if stale
            else candidate.outdated or (again and candidate.run != judge.run)
        )
        (due if wanted else left).append(candidate)
    rated, still_stale = sum(bool(e.position) for e in left), sum(e.stale for e in left)
    return Due(judge, _in_order(due), len(candidates), rated, still_stale)


def select_uncovered(
    items: Judgeable,
    judge: Judge,
    position: int,
    certificates: list[CertificateState],
    *,
    again: bool,
) -> Due:
    """Choose among `items`, the judge's decisions at risk. `certificates` are the judge's.

    A new answer may be uncovered too. A nightly job must not pay for it again and again, so an item
    is asked about a second time only with another model or prompt, after a new lapse, or when a
    certificate would now cover the answer.
    """
    valid = [s.record.event for s in certificates if s.is_valid]
    scopes = [
        event.where
        for event in valid
        if judge.is_like(event.version.model, event.version.prompt_id)
    ]
    lapsed_at = max((lapse.position for s in certificates for lapse in s.lasting), default=0)
    candidates = [(_candidate(item, shown, judge), item.latest.tags) for item, shown in items]
    label = judge.run or UNCOVERED
    if again and not judge.run:
        label = _pass_label(UNCOVERED, [candidate for candidate, _ in candidates], position)

    def is_due(candidate: _Candidate, tags: Mapping[str, str]) -> bool:
        if again:
            return candidate.run != label
        was_asked = candidate.run == label or (candidate.run or "").startswith(UNCOVERED)
        is_repeat = was_asked and candidate.by_this_version and candidate.position > lapsed_at
        return not is_repeat or any(has_tags(tags, scope) for scope in scopes)

    due = _in_order([candidate for candidate, tags in candidates if is_due(candidate, tags)])
    return Due(replace(judge, run=label), due, len(candidates), 0)


def _in_order(due: list[_Candidate]) -> list[str]:
    """Earlier failures go last, so that a run with a limit makes headway."""
    due = sorted(
        due, key=lambda e: (e.failed_at, not e.retracted, not e.pending, _shuffled(e.stream))
    )
    return [candidate.stream for candidate in due]


def select_for_trial(items: Judgeable, judge: Judge, trial: str) -> Due:
    """The order ignores verdicts, so that a trial that is cut short is still a fair sample."""
    last = {item.stream: item.latest.trials.get(trial) for item, _ in items}
    due = {
        stream: record.position if record else 0
        for stream, record in last.items()
        if not (record and isinstance(record.event, TrialRated))
    }
    streams = sorted(due, key=lambda stream: (due[stream], _shuffled(stream)))
    return Due(judge, streams, len(last), len(last) - len(due))


def _shuffled(stream: str) -> bytes:
    """A sort key. Judging ids in their own order, which may go by topic, could look like drift."""
    return sha256(stream.encode()).digest()


def _pass_label(kind: str, candidates: list[_Candidate], position: int) -> str:
    """The run label for a pass of asking again, which names the position where it began.

    A pass that still has items to try keeps its label, so that the next run finishes it.
    """
    labels = (re.fullmatch(rf"{kind}-(\d+)", e.run or "") for e in candidates if e.by_this_version)
    begun = max((int(label[1]) for label in labels if label), default=0)
    waiting = any(e.position and max(e.position, e.failed_at) <= begun for e in candidates)
    return f"{kind}-{begun if waiting else position}"


def _candidate(item: Item, shown: ShownToJudge, judge: Judge) -> _Candidate:
    revision, name = item.latest, judge.rater
    rater, failure = revision.raters.get(name), revision.failures.get(name)
    last = rater.ratings[-1].event if rater and rater.ratings else None
    pending, retracted = status_of(revision) == "pending", retracted_raters(item)
    call = last.provenance if isinstance(last, JudgeRuled) else None
    # An erased document is no reason to ask again, and nor is one that has only been detached.
    unread = bool(call and set(shown.digests) - set(call.documents or ()))
    return _Candidate(
        item.stream,
        pending,
        name in retracted or (pending and bool(retracted)),
        rater.position if rater else 0,
        last.run if last else None,
        bool(last and judge.is_like(last.model, prompt_id_of(last))),
        not rater or bool(last and revision.awaits and last.rubric_version < revision.awaits),
        failure.position if failure else 0,
        bool(rater and saw_other_wording(revision, rater, revision.rating_version))
        or bool(last and judge.prompt_id not in (None, prompt_id_of(last)))
        or unread,
    )
