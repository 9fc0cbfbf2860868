"""`Ledger`'s methods for rubrics."""

from dataclasses import dataclass
from os import PathLike

from verdict_ledger.adapters.files.rubrics import builtin_rubrics, read_rubric
from verdict_ledger.domain.errors import NotFound, Refused
from verdict_ledger.domain.governance import RUBRICS_STREAM, RubricAdopted
from verdict_ledger.domain.rubric import Rubric
from verdict_ledger.domain.rubric_file import format_rubric, inherit
from verdict_ledger.domain.text import check_reason
from verdict_ledger.jobs.session import Session
from verdict_ledger.jobs.snapshot import AsOf, Snapshot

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


@dataclass(frozen=True, slots=True)
class Adoption:
    rubric: str
    version: int
    # False if this very rubric was already in force.
    recorded: bool


class Rubrics(Session):
    def rubrics(self, *, as_of: AsOf = None) -> list[RubricVersion]:
        """The version in force of every rubric, the built-in ones included."""
        with self._reading(as_of) as now:
            names = sorted({*now.governance.rubrics, *builtin_rubrics()})
            return [stored_version(now, name, None) for name in names]

    def rubric(self, name: str, *, version: int | None = None, as_of: AsOf = None) -> RubricVersion:
        with self._reading(as_of) as now:
            return stored_version(now, name, version)

    def adopt(self, rubric: RubricSource, *, reason: str) -> Adoption:
        """Record a new rubric."""
        reason, candidate = check_reason(reason), read_rubric(rubric)
        name = candidate.name
        with self._writing() as batch:
            versions = batch.governance.rubrics.get(name, [])
            if earlier := versions[-1].rubric if versions else builtin_rubrics().get(name):
                candidate = inherit(candidate, earlier)
            if versions and candidate == earlier:
                return Adoption(name, len(versions), recorded=False)
            if versions:
                raise Refused(f"There is already a rubric {name!r}. Give this one another name.")
            batch.append(RUBRICS_STREAM, RubricAdopted(version=1, rubric=candidate, reason=reason))
            return Adoption(name, 1, recorded=True)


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
