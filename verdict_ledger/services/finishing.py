"""The stages in which a rater who may see totals is still kept blind."""

from verdict_ledger.adapters.postgres.unrated import StoredUnratedItems
from verdict_ledger.core.service import Service
from verdict_ledger.core.view import LedgerView
from verdict_ledger.domain import sharing
from verdict_ledger.domain.access.events import RaterFinished
from verdict_ledger.domain.access.finishing import is_decided_by_people
from verdict_ledger.domain.handles import handle_key
from verdict_ledger.domain.senate.events import RATERS_STREAM
from verdict_ledger.projections.cards.table import CARDS, TURNS, rated_by
from verdict_ledger.projections.engine.store import Above, Where
from verdict_ledger.projections.judges.subject import judges_of
from verdict_ledger.projections.rounds.table import rounds_of
from verdict_ledger.projections.work.choosing import any_unrated
from verdict_ledger.projections.work.demand import open_rounds


def blind_stages(ledger: Service) -> set[str]:
    """The unfinished stages that have an item which the acting rater has not rated.

    A stage that needs nothing more from them counts as finished for now. That is recorded here,
    before they are shown anything, so that a later rating of an item they could see is not called
    blind.
    """
    session = ledger._session
    with session.reading() as now:
        blind, to_record = _sort_stages(now, session.by)
        if not (to_record and now.log.writable()):
            return blind | to_record
    with session.writing() as work:
        blind, to_record = _sort_stages(work.view, session.by)
        for rubric in sorted(to_record):
            work.append(RATERS_STREAM, RaterFinished(rater=session.by, rubric=rubric, for_now=True))
    return blind


def _sort_stages(now: LedgerView, rater: str) -> tuple[set[str], set[str]]:
    """The stages that keep a rater blind, and those to be recorded as finished for now."""
    blind, to_record = set(), set()
    unrated, finishes = StoredUnratedItems(now.log, rater), now.governance.finishes
    for rubric in now.governance.rubrics:
        if finishes.covers(rater, rubric) or not any_unrated(unrated, [rubric]):
            continue
        if _needs_them(now, unrated, rater, rubric):
            blind.add(rubric)
            continue
        unseen: Where = {
            "rubric": rubric,
            "rated_by": rated_by(rater, wanted=False),
            "first_position": Above(finishes.seen_until(rater, rubric)),
        }
        if now.store.select(CARDS, unseen, limit=1):
            to_record.add(rubric)
    return blind, to_record


def _needs_them(now: LedgerView, unrated: StoredUnratedItems, rater: str, rubric: str) -> bool:
    """Whether a stage may yet need this rater. Others' holds may lapse, so they do not count."""
    if unrated.in_turns([(rubric, turn) for turn in TURNS], seed=0, limit=1):
        return True
    judged = bool(judges_of(now.store, rubric))
    if not is_decided_by_people(now.versions(rubric)[-1].policy, judged=judged):
        return True
    rounds = open_rounds(rounds_of(now.store, rubric))
    their_rounds = (name for name in rounds if sharing.takes_part(handle_key(rater), name, rounds))
    return any(unrated.in_round(name, 1) for name in their_rounds)
