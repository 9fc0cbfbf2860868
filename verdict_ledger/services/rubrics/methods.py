"""`Ledger`'s methods for rubrics."""

from dataclasses import dataclass
from os import PathLike

from verdict_ledger.adapters.files.rubrics import builtin_rubrics, read_rubric
from verdict_ledger.core.session import Progress, Session
from verdict_ledger.core.view import AsOf, Snapshot
from verdict_ledger.domain.errors import Conflict, NotFound, Refused
from verdict_ledger.domain.rubrics.model import Rubric
from verdict_ledger.domain.rubrics.parsing import format_rubric
from verdict_ledger.domain.rubrics.scoring import VERDICTS
from verdict_ledger.domain.text import check_reason
from verdict_ledger.projections.agreement.report import VOTES
from verdict_ledger.projections.cards.table import CARDS
from verdict_ledger.projections.engine.store import Above, AnyOf, Where
from verdict_ledger.projections.replay.report import Replay
from verdict_ledger.services.rubrics import adoption
from verdict_ledger.services.rubrics.adoption import Adoption

# A rubric file's path, or a rubric.
RubricSource = str | PathLike[str] | Rubric


@dataclass(frozen=True, slots=True)
class RubricVersion:
    name: str
    version: int
    definition: Rubric
    # The definition as a rubric file.
    toml: str
    # These are None for a built-in rubric that is not in use yet.
    position: int | None
    by: str | None
    reason: str | None


class Rubrics(Session):
    def rubrics(self, *, as_of: AsOf = None) -> list[RubricVersion]:
        """The version in force of every rubric, the built-in ones included."""
        with self._reading(as_of) as now:
            names = sorted({*now.governance.rubrics, *builtin_rubrics()})
            return [stored_version(now, name, None) for name in names]

    def rubric(self, name: str, *, version: int | None = None, as_of: AsOf = None) -> RubricVersion:
        with self._reading(as_of) as now:
            return stored_version(now, name, version)

    def adopt(
        self,
        rubric: RubricSource,
        *,
        reason: str,
        from_now: bool = False,
        replacing: int | None = None,
    ) -> Adoption:
        """Record a rubric or its next version, and re-decide items as its replay says.

        With `from_now`, existing items keep their version. With `replacing`, a replay's
        `version`, it is refused if another version has been adopted since.
        """
        reason, candidate = check_reason(reason), read_rubric(rubric)
        name = candidate.name
        with self._writing() as batch:
            candidate = adoption.completed(batch, candidate)
            version = len(batch.governance.rubrics.get(name, []))
            if adoption.changes_nothing(batch, candidate, from_now=from_now):
                return Adoption(name, version, recorded=False)
            if version and replacing not in (None, version):
                raise Conflict(f"{name} has moved on to version {version}. Replay it again.")
            if batch.senate.members and _has_ratings(batch, name):
                raise Refused(
                    f"A Senate is seated and {name} has ratings, so it changes only by vote. Run "
                    "`vledger senate open`, then `vledger senate propose CASE amend --file FILE`."
                )
            return adoption.adopt(batch, candidate, reason, from_now=from_now)

    def replay(
        self, rubric: RubricSource, *, as_of: AsOf = None, progress: Progress | None = None
    ) -> Replay:
        """What a rubric would decide from the raw scores. It writes nothing.

        To replay a stored version, pass `ledger.rubric(name, version=n).definition`.
        """
        with self._reading(as_of) as now:
            candidate = _stored_twin(now, rubric) or read_rubric(rubric)
            return adoption.replay(now, adoption.completed(now, candidate), progress)


def _stored_twin(now: Snapshot, rubric: RubricSource) -> Rubric | None:
    """An adopted version is never checked again, since limits may have been added since."""
    versions = now.governance.rubrics.get(rubric.name, []) if isinstance(rubric, Rubric) else []
    # Not ==, for which the labels 1 and 1.0 are the same.
    return next((each.rubric for each in versions if repr(each.rubric) == repr(rubric)), None)


def _has_ratings(now: Snapshot, rubric: str) -> bool:
    decided: Where = {"rubric": rubric, "status": AnyOf(VERDICTS)}
    # A legacy verdict shows only in its card.
    return bool(
        now.store.select(VOTES, {"rubric": rubric, "panel": Above("")}, limit=1)
        or now.store.select(CARDS, decided, limit=1)
    )


def stored_version(now: Snapshot, name: str, version: int | None) -> RubricVersion:
    versions = now.versions(name)
    number = len(versions) if version is None else version
    if not 1 <= number <= len(versions):
        raise NotFound(f"Rubric {name!r} has no version {number}. Its latest is {len(versions)}.")
    # A copy, since the original is shared with every ledger that has the same rubric.
    rubric = versions[number - 1].rubric.model_copy(deep=True)
    if name not in now.governance.adoptions:
        return RubricVersion(name, number, rubric, format_rubric(rubric), None, None, None)
    record = now.governance.adoptions[name][number - 1]
    return RubricVersion(
        name, number, rubric, format_rubric(rubric), record.position, record.by, record.event.reason
    )
