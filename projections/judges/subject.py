"""Which judge or trial a question is about, and its version."""

from dataclasses import dataclass

from verdict_ledger.domain.errors import InvalidInput, NotFound, Refused, suggestion
from verdict_ledger.domain.handles import spelling_among
from verdict_ledger.domain.judges import versions
from verdict_ledger.domain.judges.events import TrialOpened, Version
from verdict_ledger.domain.judges.verdicts import Answer, verdict_by
from verdict_ledger.domain.remedies import Option, remedy
from verdict_ledger.domain.rounds.events import Balance
from verdict_ledger.domain.rubrics.scoring import scorer_of
from verdict_ledger.domain.text import clean_handle, listed
from verdict_ledger.projections.engine.store import Store
from verdict_ledger.projections.judges.table import unpack_verdicts
from verdict_ledger.projections.judges.tracking import JUDGES, key_of, version_in


@dataclass(frozen=True, slots=True)
class Subject:
    """The version of a judge, or the trial, that is being measured."""

    rubric: str
    judge: str
    trial: str | None
    version: Version
    # The version's id as the rows have it.
    id: str

    def answer(self, verdicts: str | None) -> Answer | None:
        """Its answer among a row's packed verdicts."""
        name = self.trial or self.judge
        return verdict_by(unpack_verdicts(verdicts), name, self.id, trial=bool(self.trial))

    def was_drawn_on(self, balance: Balance) -> bool:
        """Whether a sample was balanced on this very version's verdicts."""
        return not self.trial and (balance.judge, balance.version) == (self.judge, self.id)

    def withdrew(self, verdicts: str | None) -> bool:
        """Whether a verdict of its that people checked no longer stands."""
        key = self.trial or self.judge, bool(self.trial), self.id
        return any(
            verdict.withdrawn and verdict[:3] == key for verdict in unpack_verdicts(verdicts)
        )


def judges_of(store: Store, rubric: str) -> dict[str, Version]:
    """The judges that have given scores, each with its version."""
    rows = store.select(JUDGES, {"rubric": rubric, "trial": False})
    return {row.name: version for row in rows if (version := version_in(row))}


def judge_in_force(store: Store, rubric: str, name: str | None) -> Subject:
    judges = judges_of(store, rubric)
    if not judges:
        raise NotFound(f"No judge has given scores under rubric {rubric!r}.")
    if name is None and len(judges) > 1:
        raise InvalidInput(
            f"Rubric {rubric!r} has several judges: {listed(list(judges))}."
            + remedy("Choose one with ", Option("judge", "NAME"), "."),
            "judge",
        )
    spelt = next(iter(judges)) if name is None else spelling_among(clean_handle(name), judges)
    if not spelt:
        raise NotFound(
            f"{name!r} is no judge under rubric {rubric!r}.{suggestion(name or '', judges)} "
            f"Its judges: {listed(list(judges))}."
        )
    return Subject(rubric, spelt, None, judges[spelt], versions.id_of(judges[spelt]))


def judge_on_trial(store: Store, trial: TrialOpened) -> Subject:
    scorer = scorer_of(trial.definition)
    key = key_of(trial.definition.name, trial.trial, True)
    if not (stored := version_in(store.get(JUDGES, [key]).get(key))):
        raise Refused(f"The trial {trial.trial!r} has no ratings yet.")
    digests = {"wording": versions.wording_of(scorer), "rule": versions.rule_of(scorer)}
    in_rows = versions.id_of(stored.model_copy(update=dict.fromkeys(digests, "")))
    version = stored.model_copy(update=digests)
    return Subject(scorer.rubric.name, trial.rater, trial.trial, version, in_rows)


def judge_replaced_by(store: Store, trial: TrialOpened) -> str | None:
    """The judge to compare a trial with: the one that it names, or else the rubric's only one."""
    judges = judges_of(store, trial.definition.name)
    return spelling_among(trial.rater, judges) or (next(iter(judges)) if len(judges) == 1 else None)
