"""Each judge version's verdict on a revision, and the people's verdict."""

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple, cast

from verdict_ledger.domain.items.events import JudgeRuled, Rating, TrialRated
from verdict_ledger.domain.items.state import Rater, Revision
from verdict_ledger.domain.items.status import counting_raters, has_finished, status_of
from verdict_ledger.domain.judges import versions
from verdict_ledger.domain.judges.events import Version
from verdict_ledger.domain.record import Record
from verdict_ledger.domain.rubrics.model import Verdict
from verdict_ledger.domain.rubrics.scoring import VERDICTS

Answer = Literal["approved", "rejected", "failed"]
PeoplesVerdict = Literal["approved", "rejected", "undecided"]
# The version of a verdict with no scores, which no certificate covers.
LEGACY = "legacy"


class JudgeVerdict(NamedTuple):
    """What one version of a judge, or one trial, answered about a revision."""

    # A judge's name, or a trial's.
    name: str
    trial: bool
    version: str
    answer: Answer
    # It counts as failed because the verdict that people checked was later retracted or changed.
    withdrawn: bool = False


class Reliance(NamedTuple):
    """A judge's rating that a decision may rest on, as a certificate needs to know it."""

    judge: str
    version: str
    position: int


def judge_verdicts(revision: Revision) -> list[JudgeVerdict]:
    """The last verdict of each version. Of one judge's verdicts, the last is the one in force."""
    verdicts = [
        JudgeVerdict(name, False, versions.id_of_failure(failure.event), "failed")
        for name, failure in revision.failures.items()
    ]
    for rater in revision.raters.values():
        if rater.kind == "judge":
            verdicts += by_version(revision, rater)
    for name, record in revision.trials.items():
        if isinstance(event := record.event, TrialRated):
            version, verdict = versions.id_of_rating(event), event.verdict
        else:
            version, verdict = versions.id_of_failure(event), None
        verdicts.append(JudgeVerdict(name, True, version, verdict or "failed"))
    return verdicts


def version_behind(revision: Revision, rating: Record[Rating]) -> str:
    """The id of the judge's version that gave a rating."""
    wording = versions.wording_of(revision.versions[rating.event.rubric_version - 1])
    event = cast(JudgeRuled, rating.event)
    return versions.id_of_rating(event, wording, versions.rule_of(revision.scorer))


def version_in_force(revision: Revision, judge: str) -> Version:
    """The version behind a judge's last rating. A verdict with no scores has an empty one."""
    rater, rule = revision.raters[judge], versions.rule_of(revision.scorer)
    if rater.legacy:
        return Version(wording="", rule="")
    last = cast(JudgeRuled, rater.ratings[-1].event)
    given = versions.version_of(last, revision.versions[last.rubric_version - 1])
    return given.model_copy(update={"rule": rule})


def by_version(revision: Revision, judge: Rater) -> Iterator[JudgeVerdict]:
    """One verdict for each version of the judge that rated the revision, the latest last."""
    groups: dict[str, list[Record[Rating]]] = {}
    for rating in judge.ratings:
        version = version_behind(revision, rating)
        groups[version] = groups.pop(version, [])
        groups[version].append(rating)
    for version, ratings in groups.items():
        assessment = (
            judge.current if len(groups) == 1 else revision.merged(ratings, revision.scorer)
        )
        # A plan that has no answer yet has no verdict either, and that is not the judge's fault.
        if assessment.verdict or not has_finished(revision, judge.name) or len(groups) > 1:
            yield JudgeVerdict(judge.name, False, version, assessment.verdict or "failed")
    if judge.legacy:
        yield JudgeVerdict(judge.name, False, LEGACY, judge.legacy.event.verdict)


def rated_at(revision: Revision, name: str, version: str, *, trial: bool) -> int | None:
    """The position of that version's last rating. None if it gave none."""
    if trial:
        return revision.trials[name].position if name in revision.trials else None
    ratings = revision.raters[name].ratings if name in revision.raters else []
    positions = (
        rating.position for rating in ratings if version_behind(revision, rating) == version
    )
    return max(positions, default=None)


def verdict_by(
    verdicts: Iterable[JudgeVerdict], name: str, version: str, *, trial: bool = False
) -> Answer | None:
    """One version's answer, or None if that version was never asked."""
    named = [verdict for verdict in verdicts if verdict.name == name and verdict.trial == trial]
    for verdict in named:
        if verdict.version == version:
            return verdict.answer
    failed = any(
        verdict.answer == "failed" and versions.failed_as(verdict.version, version)
        for verdict in named
    )
    return "failed" if failed else None


def latest_by(
    verdicts: Iterable[JudgeVerdict], name: str | None, *, trial: bool = False
) -> Verdict | None:
    """A judge's or a trial's last verdict, whichever version gave it."""
    answers = [
        verdict.answer for verdict in verdicts if (verdict.name, verdict.trial) == (name, trial)
    ]
    return next((answer for answer in reversed(answers) if answer != "failed"), None)


def peoples_verdict(revision: Revision) -> tuple[PeoplesVerdict | None, int]:
    """The people's verdict, and how many gave one. None if no person has begun to rate it.

    First scores decide, since a reconciler sees the judge, and mostly where the two differ.
    """
    votes = [r.independent.verdict for r in revision.raters.values() if r.kind == "human"]
    if not votes:
        return None, 0
    against, in_favour = map(votes.count, VERDICTS)
    if against != in_favour:
        return VERDICTS[in_favour > against], against + in_favour
    status = status_of(revision) if revision.reconciliation and against else None
    return status if status in VERDICTS else "undecided", against + in_favour


def relies_on(revision: Revision) -> list[Reliance]:
    """The ratings behind a decision that no person has had a part in."""
    raters = counting_raters(revision)
    if revision.reconciliation or any(rater.kind == "human" for rater in raters):
        return []
    if status_of(revision) not in VERDICTS:
        return []
    return [reliance_on(revision, rater) for rater in raters]


def reliance_on(revision: Revision, judge: Rater) -> Reliance:
    """The judge's rating. If its scores come from several versions, no certificate covers it."""
    latest = {name: rating for rating in judge.in_effect for name in rating.event.scores}
    version_ids = {version_behind(revision, rating) for rating in latest.values()}
    version = version_ids.pop() if len(version_ids) == 1 and not judge.legacy else LEGACY
    return Reliance(judge.name, version, judge.position)
