"""When a retest may restore a certificate that lapsed because its share of approvals moved.

The move may only mean that the answers changed, and not the judge.
"""

from collections.abc import Callable, Iterable
from itertools import count

from verdict_ledger.domain.handles import spelling_among
from verdict_ledger.domain.items.state import Item
from verdict_ledger.domain.judges.certificates import CertificateState, Lapse
from verdict_ledger.domain.judges.events import CertificateRetested, JudgeCertified, Share
from verdict_ledger.domain.judges.shares import LEAST_FOR_A_SHARE, share_since_move
from verdict_ledger.domain.judges.tracking import Tracking
from verdict_ledger.domain.judges.versions import id_in_a_trial, id_of, id_of_rating
from verdict_ledger.domain.record import Record
from verdict_ledger.domain.remedies import Job, remedy
from verdict_ledger.domain.retests.events import RetestResult
from verdict_ledger.domain.retests.outcome import RetestOutcome, ratings_in
from verdict_ledger.domain.retests.state import Retest, Retests
from verdict_ledger.domain.rubrics.model import VERDICT

# A retest in which other versions gave a larger share of the answers says nothing of this one.
MOST_BY_OTHERS = 0.1


def lapse_to_retest(standing: CertificateState) -> Lapse | None:
    """The lapse by share, if it is the only lapse and no retest has made it final."""
    if not standing.record.event.follows_version or standing.retested:
        return None
    causes = [lapse.cause for lapse in standing.lapses]
    return standing.lapse if causes == ["share"] else None


def is_superseded(standing: CertificateState, certificates: Iterable[CertificateState]) -> bool:
    """Whether a later certificate replaces this one, so that a retest would be wasted."""
    certified = standing.record
    return any(
        later.record.position > certified.position
        and later.is_for(certified.event.rubric, certified.event.rater)
        and later.version == standing.version
        and later.record.event.where in (None, certified.event.where)
        for later in certificates
    )


def obstacle(standing: CertificateState, *, asks_its_version: bool) -> str | None:
    """Why a run cannot retest the lapsed certificate, or None if it can."""
    event = standing.record.event
    lapsed = f"The certificate of {event.rater} lapsed when its share of approvals moved"
    if standing.unchecked:
        return (
            f"{lapsed} again. It is restored at most once between random rounds of people's labels."
            + remedy("Draw one with ", Job("round open"), ".")
        )
    if not asks_its_version or event.version.prompt_id is None:
        return f"{lapsed}. This run does not ask the certified version, so it cannot retest that."
    return None


def retests_on(standing: CertificateState, lapse: Lapse, retests: Retests) -> list[Retest]:
    """The retests that could settle the lapse, best first. One may serve several lapses."""
    certified = standing.record
    of_version = [
        retest
        for retest in reversed(retests.values())
        if retest.is_of(certified.event.rater)
        and (retest.event.rubric, retest.event.version)
        == (certified.event.rubric, standing.version)
        and retest.opened.position > certified.position
    ]
    # No later retest undoes a finding that the judge changed, whoever opened that one.
    changed = [
        retest for retest in of_version if retest.ended and retest.ended.event.result == "changed"
    ]
    return changed + [
        retest
        for retest in of_version
        if retest.opened.position > lapse.position
        and (retest.event.dimension == VERDICT and retest.event.before <= lapse.onset)
        # If someone closed the retest that `judge` opened, it still counts, and the lapse stays.
        and (retest.event.certificate or not retest.was_closed)
    ]


def is_by_version(standing: CertificateState, retest: Retest, items: Iterable[Item]) -> bool:
    """Whether the certified version gave the retest's answers, apart from a few fallbacks."""
    certified_id = id_in_a_trial(standing.record.event.version)
    first_answers = [ratings[0].event for item in items if (ratings := ratings_in(retest, item))]
    return sum(
        id_of_rating(event) != certified_id for event in first_answers
    ) <= MOST_BY_OTHERS * len(first_answers)


def retest_name_for(lapse: Lapse, taken: list[str]) -> str:
    names = (f"lapse-{lapse.position}" + f"-{number}" * (number > 1) for number in count(1))
    return next(name for name in names if not spelling_among(name, taken))


def conclusion(
    standing: CertificateState, tracking: Tracking, retest: str, result: RetestResult
) -> CertificateRetested:
    """The event that records a retest's result, with the new usual share if it restores."""
    event, share = standing.record.event, None
    if result == "unchanged":
        share = Share(approved=tracking.approved, rated=tracking.rated)
        # If the ratings that moved the share have been withdrawn, the old share is still the usual.
        if len(tracking.verdicts) >= LEAST_FOR_A_SHARE:
            share = share_since_move(tracking.verdicts, tracking.approved / tracking.rated)
    return CertificateRetested(
        rubric=event.rubric,
        rater=event.rater,
        certificate=standing.record.position,
        retest=retest,
        result=result,
        share=share,
    )


def found_changed(retest: Retest, outcome_of: Callable[[Retest], RetestOutcome]) -> bool:
    """Whether a retest that a person opened found that a judge's own model has changed."""
    if retest.event.kind != "judge" or retest.event.certificate or not retest.ended:
        return False
    # Its answers may have been withdrawn since it ended.
    outcome = outcome_of(retest) if retest.ended.event.result == "changed" else RetestOutcome()
    return outcome.result == "changed" and not outcome.other_models


def lapse_by_retest(certified: Record[JudgeCertified], changed: Iterable[Retest]) -> Lapse | None:
    """The lapse that a person's retest causes. `changed` are those that `found_changed`."""
    event = certified.event
    for retest in changed if event.follows_version else ():
        matches = (retest.event.rubric, retest.event.version) == (
            event.rubric,
            id_of(event.version),
        )
        ended = retest.ended
        if matches and retest.is_of(event.rater) and ended and ended.position > certified.position:
            text = f"The retest {retest.name} found that the judge has changed."
            return Lapse("retest", ended.position, retest.event.before, text)
    return None
