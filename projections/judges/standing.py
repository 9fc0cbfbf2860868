"""Which judges have a certificate, and which ratings it covers."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from verdict_ledger.domain.governance import Governance
from verdict_ledger.domain.items.state import Revision
from verdict_ledger.domain.items.tags import Scope
from verdict_ledger.domain.judges.certificates import (
    CertificateState,
    Lapse,
    Restoration,
    certificates_for,
    covering,
)
from verdict_ledger.domain.judges.events import Basis, Interval, Strata, Version
from verdict_ledger.domain.judges.verdicts import reliance_on
from verdict_ledger.domain.remedies import joined
from verdict_ledger.projections.engine.packing import unpack_tags
from verdict_ledger.projections.engine.store import Above, Store, pages
from verdict_ledger.projections.judges import certificate_sentences
from verdict_ledger.projections.judges.table import JUDGED, item_id_in, reliances_in
from verdict_ledger.projections.judges.tracking import (
    JUDGES,
    JudgeRow,
    version_in,
)

State = Literal["valid", "lapsed", "none"]


@dataclass(frozen=True, slots=True)
class Certificate:
    """A record that one version of a judge was checked against people, and its state now.

    - `where`: Only items with these tags are covered.
    - `basis`: `all` if people rated every item, or `random` if they rated the sample `round`.
    - `confidence`: The level of the two intervals.
    - `ratings`, `blind_ratings`: How many first ratings people gave, and how many of those the web
      app kept blind. `blind` is true if it kept them all blind.
    - `earlier_rounds`, `earlier_trials`: The rubric's other rounds and trials at the time.
    - `unjudged`: How many of the chosen items this version had not rated.
    - `in_force`: False for a trial's certificate, until the judge rates with that version.
    - `awaits_version`: Whether the lapse will end once the certified version answers again.
    - `retest`, `retest_result`: The retest that left it lapsed, and what that found.
    - `revoked_because`: The reason given for revoking it, or for withdrawing its labels.
    """

    rubric: str
    judge: str
    trial: str | None
    model: str | None
    version: Version
    where: Scope
    basis: Basis
    round: str | None
    strata: Strata
    sensitivity: Interval
    specificity: Interval
    confidence: float
    min_sensitivity: float | None
    min_specificity: float | None
    blind: bool
    ratings: int
    blind_ratings: int
    earlier_rounds: list[str]
    earlier_trials: list[str]
    unjudged: int
    reason: str
    by: str
    recorded_at: datetime
    position: int
    in_force: bool
    lapse: Lapse | None
    awaits_version: bool
    restorations: list[Restoration]
    retest: str | None
    retest_result: str | None
    revoked_because: str | None


@dataclass(frozen=True, slots=True)
class JudgeStanding:
    """Whether one judge can be relied on under one rubric.

    - `certificate`, `reason`: `valid`, `lapsed` or `none`, and a sentence that says why.
    - `at_risk`: How many decisions rest only on ratings that no certificate covers, at least one of
      them this judge's. `at_risk_items` has their ids, if those were asked for.
    - `cautions`: What speaks against a valid certificate, such as people's later labels.
    - `refuted_by`: A later random round that puts the judge below a certified minimum.
    """

    rubric: str
    judge: str
    model: str | None
    certificate: State
    reason: str
    at_risk: int
    approvals_at_risk: int
    rejections_at_risk: int
    at_risk_items: list[str] | None
    suspended: bool
    certificates: list[Certificate]
    cautions: list[str] = field(default_factory=list)
    refuted_by: str | None = None

    @property
    def last_lapse(self) -> Lapse | None:
        lapses = (each.lapse for each in self.certificates if each.lapse)
        return max(lapses, key=lambda lapse: lapse.position, default=None)


@dataclass(frozen=True, slots=True)
class Judges:
    """Each judge's standing, at the position `as_of`."""

    judges: list[JudgeStanding]
    as_of: int


@dataclass(frozen=True, slots=True)
class Revocation:
    """What revoking a judge's certificates did.

    `certificates` has their positions, and is empty if all were revoked already. `at_risk` counts
    the judge's decisions that no certificate covers now.
    """

    rubric: str
    judge: str
    certificates: list[int]
    at_risk: int


@dataclass(frozen=True, slots=True)
class Cover:
    """Whether a certificate covers one judge's rating of an item.

    `text` says so in a sentence. If one does, `certificate` is its position, and `sensitivity` and
    `specificity` are its figures.
    """

    rater: str
    covered: bool
    text: str
    certificate: int | None = None
    sensitivity: Interval | None = None
    specificity: Interval | None = None


def certificate_of(standing: CertificateState) -> Certificate:
    record, event = standing.record, standing.record.event.model_copy(deep=True)
    not_copied = ("rater", "where", "unjudged", "confidence", "follows_version")
    fields = {name: value for name, value in event if name not in not_copied}
    return Certificate(
        **fields,
        judge=event.rater,
        model=event.version.model,
        where=event.where or {},
        unjudged=event.unjudged or 0,
        confidence=event.confidence or 0.95,
        blind=event.blind_ratings == event.ratings,
        by=record.by,
        recorded_at=datetime.fromisoformat(record.recorded_at),
        position=record.position,
        in_force=standing.begun,
        lapse=standing.lapse,
        awaits_version=bool(standing.absence and not standing.lasting),
        restorations=list(standing.restorations),
        retest=standing.retested.event.retest if standing.retested else None,
        retest_result=standing.retested.event.result if standing.retested else None,
        revoked_because=standing.revoked.event.reason if standing.revoked else None,
    )


def read_judges(
    store: Store,
    certificates: list[CertificateState],
    governance: Governance,
    rubric: str | None,
    *,
    listing: bool,
) -> list[JudgeStanding]:
    rows, judges = store.select(JUDGES, {"rubric": rubric, "trial": False}), []
    at_risk = {
        name: decisions_at_risk(store, name, certificates) for name in {row.rubric for row in rows}
    }
    for row in (row for row in rows if not row.is_withdrawn):
        of_judge = certificates_for(certificates, row.rubric, row.name)
        version, its_at_risk = version_in(row), at_risk[row.rubric][row.name]
        approvals = sum(its_at_risk.values())
        judges.append(
            JudgeStanding(
                row.rubric,
                row.name,
                version.model if version else None,
                *_state(row, of_judge, governance),
                len(its_at_risk),
                approvals,
                len(its_at_risk) - approvals,
                list(its_at_risk) if listing else None,
                row.name in governance.suspended,
                [certificate_of(standing) for standing in of_judge],
            )
        )
    return judges


def _state(
    row: JudgeRow, certificates: list[CertificateState], governance: Governance
) -> tuple[State, str]:
    if valid := [standing for standing in certificates if standing.is_valid]:
        by_scope = {str(standing.record.event.where): standing for standing in valid}
        widest = [by_scope["None"]] if "None" in by_scope else by_scope.values()
        return "valid", joined(
            " ", (certificate_sentences.certified(standing.record) for standing in widest)
        )
    pending = [standing for standing in certificates if not standing.begun and not standing.lapse]
    waiting = "".join(f" {certificate_sentences.waiting(s.record.event)}" for s in pending)
    if lapsed := [
        certificate_of(standing) for standing in reversed(certificates) if standing.lapse
    ]:
        last = max(
            lapsed, key=lambda certificate: certificate.lapse.position if certificate.lapse else 0
        )
        whose = certificate_sentences.of_other_model(last, version_in(row))
        return "lapsed", whose + certificate_sentences.lapsed(last) + waiting
    if not governance.rubrics[row.rubric][-1].rubric.approve:
        return "none", "Its rubric has no approval rule, so it has no verdicts to certify."
    return "none", waiting.strip() or "It has never been certified."


def decisions_at_risk(
    store: Store, rubric: str, certificates: list[CertificateState]
) -> dict[str, dict[str, bool]]:
    """For each judge, the ids of its items at risk, each with whether it is approved."""
    of_rubric = [standing for standing in certificates if standing.record.event.rubric == rubric]
    at_risk: dict[str, dict[str, bool]] = defaultdict(dict)
    for page in pages(store, JUDGED, {"rubric": rubric, "relies_on": Above("")}):
        for row in page:
            ratings, tags = reliances_in(row.relies_on), unpack_tags(row.tags)
            if not any(covering(of_rubric, rating, tags) for rating in ratings):
                for rating in ratings:
                    at_risk[rating.judge][item_id_in(row.key)] = row.approved
    return at_risk


def covers_of(revision: Revision, certificates: list[CertificateState]) -> list[Cover]:
    of_rubric, covers = (
        [s for s in certificates if s.record.event.rubric == revision.scorer.rubric.name],
        [],
    )
    for judge in [r for r in revision.raters.values() if r.kind == "judge" and r.verdict]:
        rating = reliance_on(revision, judge)
        if standing := covering(of_rubric, rating, revision.tags):
            text, event = certificate_sentences.covered(standing), standing.record.event
            figures = standing.record.position, event.sensitivity, event.specificity
            covers.append(Cover(judge.name, True, text, *figures))
        else:
            of_judge = [s for s in of_rubric if s.record.event.rater == judge.name]
            text = certificate_sentences.uncovered(of_judge, rating, revision.tags)
            covers.append(Cover(judge.name, False, text))
    return covers
