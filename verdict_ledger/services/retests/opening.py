"""Opening a retest: it is drafted in a read, and recorded under the lock."""

from verdict_ledger.core.progress import Progress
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
    progress: Progress | None = None,
) -> RetestOpened:
    """Draw a retest's sample, which takes a read of all the rubric's items.

    `version` keeps the sample to what one version of a judge rated.
    """
    name, scorers = clean_id(name, "retest", limits.NAME_CHARACTERS), now.versions(rubric)
    opening.check_name_is_free(name, now.retests, now.trials)
    kinds = known_raters(now.store, rubric)
    if not (handle := spelling_among(clean_handle(rater), kinds)):
        raise NotFound(
            f"{rater!r} has not rated under rubric {rubric!r}.{suggestion(rater, kinds)} "
            f"Its raters: {some_of(sorted(kinds))}."
        )
    alert = None
    if before is None:
        alert = opening.alert_with_onset(now.alerts, rubric, handle)
        before = alert.onset_position if alert else _onset_of_lapse(now, rubric, handle)
    dimension = opening.dimension_tested(scorers[-1], alert)
    earlier_work = opening.EarlierWork(
        handle, scorers[-1], dimension, before or now.position + 1, alert
    )
    earlier_work.see(now.items(now.item_streams(rubric), progress=progress))
    frame = earlier_work.frame(version)
    if before is None:
        raise InvalidInput(
            Message(
                f"No alert gives an onset for {handle}. Say where their earlier work ends with ",
                Option("before", "POSITION|DATE"),
                ".",
            ),
            "before",
        )
    sample, judge = draw(now.log.frontier().root(), frame), judges_of(now.store, rubric).get(handle)
    return RetestOpened(
        retest=name,
        rubric=rubric,
        rubric_version=len(scorers),
        rater=handle,
        kind=kinds[handle],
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


def end_of_earlier_work(
    now: LedgerView, rubric: str, rater: str, since: Since, progress: Progress | None
) -> int:
    """The position at which a rater's earlier work ends.

    For a time, that is their first rating from then on. An imported rating has its file's date, so
    the time of recording alone cannot tell.
    """
    if since.after is None:
        return since.position
    now.check_rubric(rubric)
    items = now.items(now.item_streams(rubric, since.position - 1), progress=progress)
    later = (found for item in items for _, found in rated_since(item, rater, since))
    ratings = (rating for found in later for rating in ratings_by(found) if since.covers(rating))
    return min((rating.position for rating in ratings), default=now.position + 1)


def record_retest(work: UnitOfWork, drafted: RetestOpened) -> Retest:
    """Record a draft. Its name and number depend on other retests, so they are settled here."""
    opening.check_name_is_free(drafted.retest, work.retests, work.view.trials)
    number = opening.number_of(work.retests, drafted.rater, drafted.version)
    work.append(RETESTS_STREAM, drafted.model_copy(update={"number": number}))
    work.flush()
    return work.retests[drafted.retest]


def _onset_of_lapse(now: LedgerView, rubric: str, judge: str) -> int | None:
    onsets = {(c.record.event.rubric, c.record.event.rater): c.onset for c in now.certificates}
    return onsets.get((rubric, judge))
