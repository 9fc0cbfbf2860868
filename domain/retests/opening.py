"""The rules for opening a retest: where the earlier work ends, and which of it can be used."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from statistics import median_low

from verdict_ledger.domain.drift.alerts import Alert
from verdict_ledger.domain.drift.causes import is_from_start
from verdict_ledger.domain.drift.observations import partner_of
from verdict_ledger.domain.errors import Conflict, Refused
from verdict_ledger.domain.handles import handle_key, spelling_among
from verdict_ledger.domain.items.state import Item, Rater, Revision
from verdict_ledger.domain.judges.verdicts import version_behind
from verdict_ledger.domain.judges.versions import wording_of
from verdict_ledger.domain.remedies import Option, at_position, position_text, remedy
from verdict_ledger.domain.retests.drawing import FEWEST_ITEMS, EarlierRating
from verdict_ledger.domain.retests.state import Retests
from verdict_ledger.domain.rubrics.codes import category_in
from verdict_ledger.domain.rubrics.model import VERDICT
from verdict_ledger.domain.rubrics.scoring import Scorer
from verdict_ledger.domain.text import counted


def check_name_is_free(name: str, retests: Retests, trials: Collection[str]) -> None:
    """Retests and trials share their names, because a rating names either in its `trial`."""
    for kind, names in (("retest", retests), ("trial", trials)):
        if taken := spelling_among(name, names):
            raise Conflict(f"There is already a {kind} {taken!r}. Give this one another name.")


def check_not_own(actor: str, rater: str, doing: str) -> None:
    if handle_key(actor) == handle_key(rater):
        raise Refused(f"{rater} cannot {doing} a retest of their own work. Someone else must.")


def alert_with_onset(alerts: Sequence[Alert], rubric: str, rater: str) -> Alert | None:
    """The alert whose onset ends a rater's earlier work.

    It is the one with the earliest onset among the open alerts, or else among the last closed.
    """
    candidates = [
        alert
        for alert in alerts
        if alert.rubric == rubric and rater in alert.compared and not is_from_start(alert)
    ]
    last_closed = max((alert.closed_at or 0 for alert in candidates), default=0)
    candidates = [a for a in candidates if a.open] or [
        a for a in candidates if a.closed_at == last_closed
    ]
    # The onset of the team's series or a partner's may be someone else's, so it is a last resort.
    candidates = [alert for alert in candidates if alert.is_about(rater)] or candidates
    return min(candidates, key=lambda alert: (alert.onset_position, alert.position), default=None)


def dimension_tested(scorer: Scorer, alert: Alert | None) -> str:
    """The alert's dimension, or else the verdict, or else the first dimension with labels."""
    usable = [VERDICT] * bool(scorer.rubric.approve)
    usable += [name for name, scale in scorer.scales.items() if len(scale.categories) > 1]
    if not usable:
        raise Refused(f"Rubric {scorer.rubric.name!r} gives no verdicts or labels to compare.")
    return alert.dimension if alert and alert.dimension in usable else usable[0]


def number_of(retests: Retests, rater: str, version: str | None) -> int:
    """A new retest's number. Closed ones count, so retrying until one succeeds gains nothing."""
    return 1 + sum(one.is_of(rater) and one.event.version == version for one in retests.values())


@dataclass(frozen=True, slots=True)
class _Candidate:
    earlier: EarlierRating
    # The id of the judge's version that gave the rating.
    version: str | None
    has_text: bool


class EarlierWork:
    """Gathers the items that a rater could be asked about again."""

    def __init__(
        self, rater: str, scorer: Scorer, dimension: str, before: int, alert: Alert | None
    ) -> None:
        self._rater, self._scorer, self._before, self._alert = rater, scorer, before, alert
        self._place = scorer.series.index(dimension)
        self._candidates: list[_Candidate] = []
        self._reworded = 0

    def see(self, items: Iterable[Item]) -> None:
        for item in items:
            for revision in reversed(item.revisions):
                name = spelling_among(self._rater, revision.raters)
                rater = revision.raters[name] if name else None
                # The Rate page shows only an item's latest text. A model can be sent any.
                can_be_shown = rater and (rater.kind == "judge" or revision is item.latest)
                if rater and can_be_shown and (found := self._candidate(item, revision, rater)):
                    self._candidates.append(found)
                    break

    def _candidate(self, item: Item, revision: Revision, rater: Rater) -> _Candidate | None:
        ratings = [rating for rating in rater.ratings if rating.position < self._before]
        content, scorer = revision.content, self._scorer
        if not ratings or (content and not content.legible) or self._is_in_doubt(revision, rater):
            return None
        # A person's first score counts, and a judge's latest. `merged` lays the last on top.
        ratings = ratings[::-1] if rater.kind == "human" else ratings
        if wording_of(revision.versions[ratings[-1].event.rubric_version - 1]) != wording_of(
            scorer
        ):
            self._reworded += 1
            return None
        old = revision.merged(ratings, scorer)
        if not old.complete or (label := category_in(old.code, self._place)) is None:
            return None
        people = [r for r in revision.raters.values() if r.kind == "human" and r is not rater]
        codes = [revision.independent(person, scorer).code for person in people]
        earlier = EarlierRating(
            item.id,
            ratings[-1].position,
            label,
            category_in(old.code, 0),
            _lower_median(codes, self._place),
            _lower_median(codes, 0),
        )
        version = version_behind(revision, ratings[-1]) if rater.kind == "judge" else None
        return _Candidate(earlier, version, content is not None)

    def _is_in_doubt(self, revision: Revision, rater: Rater) -> bool:
        """Whether the rating was compared only after the onset.

        An onset is the later rating of a comparison, so the earlier rating may be at fault too.
        """
        if not (alert := self._alert):
            return False
        partner = partner_of(revision, rater, alert.raters if alert.series == "pair" else ())
        return bool(partner and partner.ratings and partner.ratings[0].position >= self._before)

    def frame(self, version: str | None = None) -> list[EarlierRating]:
        """The items to draw from.

        For a judge they are those that `version` rated, or else the latest version that rated
        enough.
        """
        candidates = self._candidates
        if version is None:
            counts = Counter(one.version for one in candidates)
            enough = [one for one in candidates if counts[one.version] >= FEWEST_ITEMS]
            version = max(enough, key=lambda one: one.earlier.rated_at).version if enough else None
        candidates = [one for one in candidates if version in (None, one.version)]
        # A model cannot be asked about a bare id, and a run would stop at the first of them.
        if (
            version
            and len(with_text := [one for one in candidates if one.has_text]) >= FEWEST_ITEMS
        ):
            candidates = with_text
        if len(candidates) < FEWEST_ITEMS:
            raise Refused(self._too_few(len(candidates)))
        return [one.earlier for one in candidates]

    def _too_few(self, count: int) -> str:
        where = position_text(self._before)
        if self._alert:
            where = f"the onset of {self._alert.id}, " + at_position(self._before) + ","
        reworded = (
            f" Another {self._reworded:,} were rated under other words of the rubric, so a "
            "difference on them would not be the rater's."
        )
        return (
            f"A retest needs at least {FEWEST_ITEMS} earlier items, but {self._rater} has "
            f"{counted(count, 'item')} from before "
            + where
            + " that could be rated again."
            + reworded * bool(self._reworded)
            + remedy("If they changed later than that, say when with ", Option("before"), ".")
        )


def _lower_median(codes: list[str], place: int) -> int | None:
    labels = [label for code in codes if (label := category_in(code, place)) is not None]
    return median_low(labels) if labels else None
