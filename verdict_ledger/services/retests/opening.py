"""Opening a retest: it is drafted in a read, and recorded under the lock."""

from verdict_ledger.core.unit_of_work import UnitOfWork
from verdict_ledger.core.view import LedgerView
from verdict_ledger.domain import limits
from verdict_ledger.domain.errors import InvalidInput, NotFound, suggestion
from verdict_ledger.domain.handles import spelling_among
from verdict_ledger.domain.items.rated_since import Since, rated_since, ratings_by
from verdict_ledger.domain.judges import versions
from verdict_ledger.domain.remedies import Message, Option
from verdict_ledger.domain.retests import opening
from verdict_ledger.domain.retests.drawing import draw
from verdict_ledger.domain.retests.events import RETESTS_STREAM, RetestOpened
from verdict_ledger.domain.retests.state import Retest
from verdict_ledger.domain.text import clean_handle, clean_id, some_of
from verdict_ledger.projections.agreement.table import known_raters
from verdict_ledger.projections.judges.subject import judges_of


def draft_retest(
    now: LedgerView,
    name: str,
    rubric: str,
    rater: str,
    *,
    before: int | None = None,
    version: str | None = None,
) -> RetestOpened:
    """This reads all the rater's earlier items. `version` keeps to one version of a judge."""
    name, scorers = clean_id(name, "retest", limits.NAME_CHARACTERS), now.versions(rubric)
    opening.check_name_is_free(name, now.retests, now.trials)
    kinds = known_raters(now.store, rubric)
    if not (spelt := spelling_among(clean_handle(rater), kinds)):
        raise NotFound(
            f"{rater!r} has not rated under rubric {rubric!r}.{suggestion(rater, kinds)} "
            f"Its raters: {some_of(sorted(kinds))}."
        )
    alert = None
    if before is None:
        alert = opening.alert_with_onset(now.alerts, rubric, spelt)
        before = alert.onset_position if alert else _onset_of_lapse(now, rubric, spelt)
    dimension = opening.dimension_tested(scorers[-1], alert)
    work = opening.EarlierWork(spelt, scorers[-1], dimension, before or now.position + 1, alert)
    work.see(now.items(now.item_streams(rubric)))
    frame = work.frame(version)
    if before is None:
        raise InvalidInput(
            Message(
                f"No alert gives an onset for {spelt}. Say where their earlier work ends with ",
                Option("before", "POSITION|DATE"),
                ".",
            ),
            "before",
        )
    sample, judge = draw(now.log.frontier().root(), frame), judges_of(now.store, rubric).get(spelt)
    return RetestOpened(
        retest=name,
        rubric=rubric,
        rubric_version=len(scorers),
        rater=spelt,
        kind=kinds[spelt],
        dimension=dimension,
        before=before,
        alert=alert.id if alert else None,
        model=judge.model if judge else None,
        version=versions.id_of(judge) if judge else None,
        number=1,
        frame=len(frame),
        margin=sample.margin,
        drawn=sample.drawn,
    )


def end_of_earlier_work(now: LedgerView, rubric: str, rater: str, since: Since) -> int:
    """For a time, the position of their first rating from then on, which a file may have dated."""
    if since.after is None:
        return since.position
    now.check_rubric(rubric)
    items = now.items(now.item_streams(rubric, since.position - 1))
    later = (found for item in items for _, found in rated_since(item, rater, since))
    ratings = (rating for found in later for rating in ratings_by(found) if since.covers(rating))
    return min((rating.position for rating in ratings), default=now.position + 1)


def record_retest(work: UnitOfWork, drafted: RetestOpened) -> Retest:
    """Its name and its number depend on the other retests, so they are settled under the lock."""
    opening.check_name_is_free(drafted.retest, work.retests, work.view.trials)
    number = opening.number_of(work.retests, drafted.rater, drafted.version)
    work.append(RETESTS_STREAM, drafted.model_copy(update={"number": number}))
    work.flush()
    return work.retests[drafted.retest]


def _onset_of_lapse(now: LedgerView, rubric: str, judge: str) -> int | None:
    onsets = {(c.record.event.rubric, c.record.event.rater): c.onset for c in now.certificates}
    return onsets.get((rubric, judge))
