"""`Ledger`'s methods for rubrics."""

from dataclasses import dataclass, field, replace
from os import PathLike

from verdict_ledger.adapters.files.rubrics import builtin_rubrics, read_rubric
from verdict_ledger.core.as_of import AsOf
from verdict_ledger.core.progress import Progress
from verdict_ledger.core.service import Service
from verdict_ledger.core.view import LedgerView
from verdict_ledger.domain.agreement.cautions import Caution
from verdict_ledger.domain.errors import NotFound
from verdict_ledger.domain.rubrics.adoption import Adopt, decide
from verdict_ledger.domain.rubrics.events import adopter
from verdict_ledger.domain.rubrics.model import Rubric
from verdict_ledger.domain.rubrics.parsing import format_rubric
from verdict_ledger.domain.rubrics.scoring import scorer_of
from verdict_ledger.domain.text import check_reason
from verdict_ledger.projections.replay.cautions import adoption_cautions
from verdict_ledger.projections.replay.report import Replay
from verdict_ledger.services.rubrics import candidates
from verdict_ledger.services.rubrics.candidates import RubricChoices, rubric_choices

# A rubric file's path, or a rubric.
RubricSource = str | PathLike[str] | Rubric


@dataclass(frozen=True, slots=True)
class RubricVersion:
    """One version of a rubric, as a `definition` and as the `toml` of a rubric file.

    `position`, `by` and `reason` tell of its adoption. They are None for a built-in rubric that is
    not in use yet.
    """

    name: str
    version: int
    definition: Rubric
    toml: str
    position: int | None
    by: str | None
    reason: str | None


@dataclass(frozen=True, slots=True)
class Adoption:
    """What adopting a rubric did.

    - `recorded`: False if this very rubric was in force already.
    - `flipped`: How many items changed status.
    - `held`: How many items keep their earlier version until they are re-rated.
    - `cautions`: Warnings of a certificate that lapses (`certificate_lapses`), or of a threshold
      that no scores can reach (`unreachable_threshold`).
    """

    rubric: str
    version: int
    recorded: bool
    flipped: int = 0
    held: int = 0
    cautions: list[Caution] = field(default_factory=list)


class Rubrics(Service):
    def rubrics(self, *, as_of: AsOf = None) -> list[RubricVersion]:
        """List the version in force of every rubric, including the built-in ones.

        Args:
            as_of: A position, time or date to answer as of. The default is now.
        """
        with self._session.reading(as_of) as now:
            names = sorted({*now.governance.rubrics, *builtin_rubrics()})
            return [stored_version(now, name, None) for name in names]

    def rubric(self, name: str, *, version: int | None = None, as_of: AsOf = None) -> RubricVersion:
        """Get one version of a rubric.

        Args:
            name: The rubric's name.
            version: The version's number, from 1. The default is the one in force.
            as_of: A position, time or date to answer as of. The default is now.
        """
        with self._session.reading(as_of) as now:
            return stored_version(now, name, version)

    def adopt(
        self,
        rubric: RubricSource,
        *,
        reason: str,
        from_now: bool = False,
        replacing: int | None = None,
        progress: Progress | None = None,
    ) -> Adoption:
        """Put a rubric, or its next version, into force.

        A new version decides the existing items again in one transaction, just as `replay` shows.

        Args:
            rubric: The path of a rubric file, or a `Rubric`.
            reason: Why, for whoever audits this later.
            from_now: Leave existing items under the version that they have.
            replacing: The `version` of the replay that you saw. The adoption is refused if another
                version has been adopted since.
            progress: Called with how much is done and the total, as the work goes on.
        """
        reason, candidate = check_reason(reason), read_rubric(rubric)
        name = candidate.name
        with self._session.governing() as work:
            command = Adopt(candidates.completed(work.view, candidate), reason, from_now, replacing)
            use = candidates.in_use(work.view, name)
            decision = decide(work.governance, command, work.senate, use)
            cautions = adoption_cautions(scorer_of(command.rubric), work.view.certificates)
            swept = work.record(decision, progress)
            version = len(work.governance.rubrics[name])
            return Adoption(name, version, bool(decision), swept.flipped, swept.behind, cautions)

    def replay(
        self,
        rubric: RubricSource,
        *,
        trial: str | None = None,
        as_of: AsOf = None,
        progress: Progress | None = None,
    ) -> Replay:
        """Show what another version of a rubric would decide from the stored scores.

        It records nothing.

        Args:
            rubric: The path of a rubric file, or a `Rubric`. To replay a stored version, give
                `ledger.rubric(name, version=n).definition`.
            trial: The name of a trial whose ratings are to take the place of the judge's.
            as_of: A position, time or date to answer as of. The default is now.
            progress: Called with how much is done and the total, as the work goes on.
        """
        with self._session.reading(as_of) as now:
            return candidates.replay(now, _candidate(now, rubric), progress, trial)

    def rubric_choices(self, rubric: RubricSource) -> RubricChoices:
        """Find out whether you could adopt a rubric's next version, or propose it to the Senate.

        Args:
            rubric: The path of a rubric file, or a `Rubric`.
        """
        with self._session.reading() as now:
            return rubric_choices(now, _candidate(now, rubric), self.by)


def _candidate(now: LedgerView, rubric: RubricSource) -> Rubric:
    """Read and complete a candidate rubric.

    An adopted version is not checked again, because it may be past a limit that came later.
    """
    if isinstance(rubric, Rubric):
        for version in now.governance.rubrics.get(rubric.name, []):
            if version.is_of(rubric):
                return candidates.completed(now, version.rubric)
    return candidates.completed(now, read_rubric(rubric))


def stored_version(now: LedgerView, name: str, version: int | None) -> RubricVersion:
    versions = now.versions(name)
    number = len(versions) if version is None else version
    if not 1 <= number <= len(versions):
        raise NotFound(f"Rubric {name!r} has no version {number}. Its latest is {len(versions)}.")
    # A copy, since the original is shared with every ledger that has the same rubric.
    rubric = versions[number - 1].rubric.model_copy(deep=True)
    found = RubricVersion(name, number, rubric, format_rubric(rubric), None, None, None)
    if name not in now.governance.adoptions:
        return found
    record = now.governance.adoptions[name][number - 1]
    by = adopter(record.event, record.by)
    return replace(found, position=record.position, by=by, reason=record.event.reason)
