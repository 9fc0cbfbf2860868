"""`Ledger`'s methods that compare one system's outputs with another's."""

from collections.abc import Sequence
from functools import partial

from verdict_ledger.core.as_of import AsOf
from verdict_ledger.core.progress import Progress, split_progress
from verdict_ledger.core.service import Service
from verdict_ledger.core.view import LedgerView
from verdict_ledger.domain.errors import InvalidInput
from verdict_ledger.domain.handles import spelling_among
from verdict_ledger.domain.items.state import stream_of
from verdict_ledger.domain.items.systems import system_name
from verdict_ledger.domain.judges.certificates import certificates_for
from verdict_ledger.domain.judges.events import Version
from verdict_ledger.domain.judges.gates import check_judged, check_minimum
from verdict_ledger.domain.judges.trials import check_approval_rule
from verdict_ledger.domain.judges.verdicts import version_in_force
from verdict_ledger.domain.releases.outputs import Output, Samples, output_of
from verdict_ledger.domain.rounds.sampling import Redraw
from verdict_ledger.domain.text import clean_handle
from verdict_ledger.projections.judges.subject import judge_in_force, judges_of
from verdict_ledger.projections.releases.comparison import Comparison, compare
from verdict_ledger.projections.releases.opinion import uncertified_caution
from verdict_ledger.projections.releases.sides import ComparisonRequest, Pairing
from verdict_ledger.projections.releases.systems import System, judges_on, read_systems, streams_of
from verdict_ledger.projections.rounds.table import rounds_of


class Comparing(Service):
    def compare(
        self,
        old: str,
        new: str,
        *,
        rubric: str,
        judge: str | None = None,
        round: str | Sequence[str] | None = None,
        min_difference: float | None = None,
        judged: bool = False,
        as_of: AsOf = None,
        progress: Progress | None = None,
    ) -> Comparison:
        """Say whether one system's answers are approved more often than another's.

        The two are compared on the inputs that both answered. A gate that does not pass raises
        nothing, so read `gates` in the result.

        Args:
            old: The system to compare against.
            new: The system in question.
            rubric: The rubric's name.
            judge: The judge's handle. Needed only if several judges rated these systems.
            round: A random round of people's labels on both systems, or a list of one for each.
            min_difference: A gate, from -1 to 1. With -0.05, `new` may be up to five points worse.
            judged: Put the gate on the judge's own verdicts, and not on the figure that people's
                labels correct. That needs `min_difference`, and passes only with a valid
                certificate.
            as_of: A position, time or date to answer as of. The default is now.
            progress: Called with how much is done and the total, as the work goes on.
        """
        check_minimum("min_difference", min_difference, lowest=-1)
        check_judged(judged, "min_difference", min_difference)
        if (old := system_name(old)) == (new := system_name(new)):
            raise InvalidInput(f"Both systems are {old!r}. Give the old one, and then the new.")
        with self._session.reading(as_of) as now:
            check_approval_rule(now.versions(rubric)[-1].rubric)
            streams = {system: streams_of(now.store, rubric, system) for system in (old, new)}
            judge = _choose_judge(now, rubric, [*streams[old], *streams[new]], judge, needed=judged)
            named = [round] if isinstance(round, str) else round or ()
            rounds = [now.round(name, rubric)[0] for name in named]
            # A frame that was chosen by status was chosen by the verdicts that are in question.
            samples = {
                r.event.round: Redraw(r) for r in rounds if r.event.random and not r.event.status
            }
            outputs = read_outputs(now, [*streams.values()], judge, samples, progress)
            pairing = Pairing(dict(zip(streams, outputs, strict=True)), samples)
            random_rounds = [row.key for row in rounds_of(now.store, rubric) if row.random]
            sides = pairing.sides(random_rounds, partial(_version, now, rubric))
            certificates = certificates_for(now.certificates, rubric, judge or "")
            uncovered = uncertified_caution(pairing.both, certificates, now.governance)
            names = [opened.event.round for opened in rounds]
            request = ComparisonRequest(rubric, judge, names, min_difference, judged, now.position)
            return compare(request, pairing, sides, uncovered)

    def systems(self, rubric: str, *, judge: str | None = None, as_of: AsOf = None) -> list[System]:
        """List a rubric's systems in order of arrival, with the share that the judge approved.

        Args:
            rubric: The rubric's name.
            judge: The judge's handle. If the rubric has several judges and none is named, no shares
                are given.
            as_of: A position, time or date to answer as of. The default is now.
        """
        with self._session.reading(as_of) as now:
            now.check_rubric(rubric)
            if judge is not None or len(judges_of(now.store, rubric)) == 1:
                judge = judge_in_force(now.store, rubric, judge).judge
            return read_systems(now.store, rubric, judge)

    def judge_names(self, rubric: str, *, as_of: AsOf = None) -> list[str]:
        """List the handles of the judges that have given scores under a rubric.

        This is much quicker than `judges`, since it reads none of their ratings.

        Args:
            rubric: The rubric's name.
            as_of: A position, time or date to answer as of. The default is now.
        """
        with self._session.reading(as_of) as now:
            now.check_rubric(rubric)
            return list(judges_of(now.store, rubric))


def read_outputs(
    now: LedgerView,
    groups: list[list[str]],
    judge: str | None,
    samples: Samples,
    progress: Progress | None,
) -> list[list[Output]]:
    """Load each group of item streams, and report the progress through all the groups."""
    sizes = [*map(len, groups)]
    return [
        [output_of(item, judge, samples) for item in now.items(streams, progress=on_group)]
        for streams, on_group in zip(
            groups, split_progress(progress, sum(sizes), sizes), strict=True
        )
    ]


def _choose_judge(
    now: LedgerView, rubric: str, streams: list[str], name: str | None, *, needed: bool
) -> str | None:
    """The judge that rated these items. None if there is no judge and none is `needed`."""
    judges = judges_on(now.store, streams)
    if name is None and len(judges) == 1:
        return judges[0]
    if name is not None and (spelt := spelling_among(clean_handle(name), judges)):
        return spelt
    if name is None and not needed and not judges_of(now.store, rubric):
        return None
    return judge_in_force(now.store, rubric, name).judge


def _version(now: LedgerView, rubric: str, output: Output) -> Version:
    assert output.rating is not None
    [item] = now.items([stream_of(rubric, output.item)])
    return version_in_force(item.latest, output.rating.judge)
