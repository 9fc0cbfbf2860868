"""The answer to `methods`: the facts behind each sentence."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import pairwise

from verdict_ledger.domain.agreement.cautions import LEAST_TO_CHECK
from verdict_ledger.domain.agreement.coefficients import Coefficient
from verdict_ledger.domain.handles import spelling_among
from verdict_ledger.domain.imports.events import ImportWithdrawn
from verdict_ledger.domain.record import Record
from verdict_ledger.domain.rubrics.changes import describe_changes
from verdict_ledger.domain.rubrics.events import RubricAdopted, adopter
from verdict_ledger.domain.rubrics.model import Rubric
from verdict_ledger.domain.rubrics.scoring import Scorer
from verdict_ledger.domain.senate.motions import MotionKind
from verdict_ledger.domain.senate.state import Case
from verdict_ledger.projections.agreement.question import ask, reported
from verdict_ledger.projections.agreement.report import Agreement, read_agreement
from verdict_ledger.projections.engine.store import Store
from verdict_ledger.projections.reports.redo import Redo, read_redo
from verdict_ledger.projections.rounds.report import Round, how_chosen, state_of
from verdict_ledger.projections.write_up.conduct import Conduct
from verdict_ledger.projections.write_up.flow import Flow
from verdict_ledger.projections.write_up.models import Model
from verdict_ledger.projections.write_up.reviews import Review


@dataclass(frozen=True, slots=True)
class Kappa:
    """One figure for agreement, as the methods section reports it.

    - `judge` is the judge that is compared with people. It is null for agreement among people.
    - `coefficient` names the statistic, such as `cohen`, or `alpha_nominal` among more than two
      people.
    - `figure` is its value and interval, and `percent` the observed agreement. Both are null on
      fewer than 10 `items`.
    - `rare_labels` is true if an answer was rare, which can lower the coefficient.
    - `other_scale` counts the items left out because their version of the rubric has another scale.
    - `first` is the same figure on each person's very first scores, if retractions changed it.
    - `withdrawn` counts people's ratings that were withdrawn with an import.
    """

    dimension: str
    judge: str | None
    items: int
    coefficient: str
    figure: Coefficient | None
    percent: float | None = None
    rare_labels: bool = False
    other_scale: int = 0
    first: "Kappa | None" = None
    withdrawn: int = 0


@dataclass(frozen=True, slots=True)
class StageRound:
    """A round of a stage, as the methods section reports it.

    `chosen` says in words how its `items` were chosen. Of those, `done` are fully rated, and
    `withdrawn` were withdrawn with an import. If the round names `raters`, only their ratings count
    towards its agreement.
    """

    round: str
    chosen: str
    opened_at: datetime
    reason: str | None
    state: str
    items: int
    done: int
    agreement: list[Kappa]
    raters: list[str]
    withdrawn: int


@dataclass(frozen=True, slots=True)
class StageRetest:
    """A retest of one rater in a stage: its `result`, and how many `ratings` that took."""

    retest: str
    rater: str
    result: str
    ratings: int


@dataclass(frozen=True, slots=True)
class Amendment:
    """A change to a stage's rubric, which made this `version`.

    `changes` says in words how `after` differs from `before`. `from_now` is true if the existing
    items kept the version that they had.
    """

    version: int
    recorded_at: datetime
    by: str
    reason: str
    changes: list[str]
    from_now: bool
    before: Rubric
    after: Rubric


@dataclass(frozen=True, slots=True)
class Stage(Flow):
    """The facts behind one stage's part of the methods section. It has every field of `Flow` too.

    - `definition` is the stage's rubric, in its latest `version`.
    - `suspects` counts the pairs of papers that may be one, `merged` the papers that people merged,
      and `separated` the pairs that they kept apart. A review's first stage has these three counts
      for the whole review.
    - `model_alerts` and `open_model_alerts` count those of the `alerts` and `open_alerts` that
      compare a model with anyone.
    """

    version: int
    definition: Rubric
    suspects: int
    merged: int
    separated: int
    conduct: Conduct
    agreement: list[Kappa]
    rounds: list[StageRound]
    amendments: list[Amendment]
    models: list[Model]
    alerts: int
    open_alerts: int
    model_alerts: int
    open_model_alerts: int
    retests: list[StageRetest]


@dataclass(frozen=True, slots=True)
class Ruling:
    """A case that was put to the Senate, and its ruling if it has one.

    `motion` is the kind of motion that carried, and `subject` is the rater or rubric that it was
    about. `redo` says how far a ruling to redo work has got.
    """

    case: str
    open: bool
    opened_at: datetime
    motion: MotionKind | None = None
    subject: str | None = None
    reason: str | None = None
    votes: str | None = None
    decided_at: datetime | None = None
    redo: Redo | None = None


@dataclass(frozen=True, slots=True)
class Withdrawn:
    """An import that was withdrawn.

    `items` is how many items it took out, counted once in each stage, and `ratings` is how many
    ratings.
    """

    number: int
    files: list[str]
    rubrics: list[str]
    by: str
    recorded_at: datetime
    reason: str
    items: int
    ratings: int


@dataclass(frozen=True, slots=True)
class Methods:
    """A draft of the methods section, in `markdown`, with the facts behind it.

    Every figure comes from the first `as_of` events of the log, whose Merkle root is `root`.
    `program_version` is the release of Verdict Ledger that wrote the draft, which may not be the
    one that recorded the events. For an updated review, `since` is the first position of the
    update.
    """

    ledger: str
    as_of: int
    root: str
    recorded_at: datetime | None
    program_version: str
    since: int | None
    stages: list[Stage]
    reviews: list[Review]
    rulings: list[Ruling]
    withdrawals: list[Withdrawn]
    markdown: str = ""


def read_kappas(
    store: Store, versions: Sequence[Scorer], round: Round | None = None, *, judges: bool = False
) -> list[Kappa]:
    scorer, found = versions[-1], []
    for name in reported(scorer):
        question = replace(ask(scorer, name), with_table=False)
        if round:
            question = question.in_round(round.round, round.raters)
        found.append(_kappa(read_agreement(store, versions, replace(question, kind="human"))))
        for group in read_agreement(store, versions, question).groups if judges else ():
            if group.between[0] != group.between[1]:
                figure = Coefficient(group.value, group.low, group.high, group.reason)
                enough = figure if group.items >= LEAST_TO_CHECK else None
                found.append(Kappa(name, group.between[0], group.items, group.coefficient, enough))
    return found


def _kappa(found: Agreement) -> Kappa:
    enough = found.items >= LEAST_TO_CHECK
    return Kappa(
        found.dimension,
        None,
        found.items,
        found.lead,
        found.coefficients[found.lead] if enough else None,
        found.coefficients["percent"].value if enough else None,
        any(caution.code == "rare_labels" for caution in found.cautions),
        found.other_scale,
        _kappa(found.first) if found.first else None,
        found.withdrawn,
    )


def stage_round(store: Store, versions: Sequence[Scorer], found: Round) -> StageRound:
    return StageRound(
        found.round,
        how_chosen(found),
        found.opened_at,
        found.reason,
        state_of(found),
        len(found.items),
        found.done,
        read_kappas(store, versions, found),
        found.raters,
        len(found.withdrawn),
    )


def amendments_in(adoptions: Sequence[Record[RubricAdopted]]) -> list[Amendment]:
    return [
        Amendment(
            new.event.version,
            datetime.fromisoformat(new.recorded_at),
            adopter(new.event, new.by),
            new.event.reason,
            describe_changes(old.event.rubric, new.event.rubric),
            new.event.from_now,
            # Copies, because the adoptions are kept between transactions.
            old.event.rubric.model_copy(deep=True),
            new.event.rubric.model_copy(deep=True),
        )
        for old, new in pairwise(adoptions)
    ]


def withdrawals_in(
    records: Sequence[Record[ImportWithdrawn]], rubrics: Collection[str] | None
) -> list[Withdrawn]:
    """The withdrawn imports. With `rubrics`, those that changed only other rubrics are left out."""
    found = [
        Withdrawn(
            record.event.number,
            list(record.event.files),
            list(record.event.rubrics),
            record.by,
            datetime.fromisoformat(record.recorded_at),
            record.event.reason,
            record.event.items,
            record.event.ratings,
        )
        for record in records
    ]
    return [w for w in found if rubrics is None or not w.rubrics or {*w.rubrics} & {*rubrics}]


def bears_on(case: Case, rubrics: Collection[str], raters: Collection[str]) -> bool:
    """Whether a case concerns these rubrics or raters. One that names neither may concern any."""
    motions = [motion.proposed.event for motion in case.motions]
    named = {a.rubric for a in case.alerts} | {m.rubric.name for m in motions if m.rubric}
    named |= {lapse.rubric for lapse in case.lapses}
    people = [motion.rater for motion in motions if motion.rater]
    return (
        not (named or people)
        or not named.isdisjoint(rubrics)
        or any(spelling_among(name, raters) for name in people)
    )


def ruling_of(store: Store, case: Case) -> Ruling:
    undecided = Ruling(
        case.id, case.closed_at is None, datetime.fromisoformat(case.opened.recorded_at)
    )
    decided = case.motions[-1].carried if case.motions else None
    if not decided:
        return undecided
    motion = case.motions[-1].proposed.event
    return replace(
        undecided,
        motion=motion.motion,
        subject=motion.rater or (motion.rubric.name if motion.rubric else None),
        reason=motion.reason,
        votes=decided.event.note,
        decided_at=datetime.fromisoformat(decided.recorded_at),
        redo=read_redo(store, case.id) if motion.motion == "redo" else None,
    )
