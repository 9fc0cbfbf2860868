"""What the items need of one rater, given the open rounds and what others hold."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property

from verdict_ledger.domain import sharing
from verdict_ledger.domain.handles import handle_key
from verdict_ledger.domain.sharing import Hold, Need, OpenRounds
from verdict_ledger.projections.cards.table import CARDS, CardRow, rated_by
from verdict_ledger.projections.cards.tasks import Workload
from verdict_ledger.projections.engine.packing import unpack_counts, unpack_names
from verdict_ledger.projections.engine.store import Store
from verdict_ledger.projections.rounds.table import RoundRow, rounds_of
from verdict_ledger.projections.work.team import Team


def open_rounds(rows: Iterable[RoundRow]) -> OpenRounds:
    return {row.key: set(map(handle_key, unpack_names(row.raters))) for row in rows if row.open}


class Demand:
    def __init__(self, store: Store, rater: str, holds: Iterable[Hold], team: Team) -> None:
        self.store, self.rater, self._team = store, handle_key(rater), team
        # Both are keyed by an item's stream: when this rater's hold ends, and who else holds it.
        self.held_until: dict[str, str] = {}
        self._held_by_others: dict[str, list[str]] = defaultdict(list)
        for hold in holds:
            if hold.rater == self.rater:
                self.held_until[hold.stream] = hold.until
            else:
                self._held_by_others[hold.stream].append(hold.rater)

    @cached_property
    def _all_rounds(self) -> list[RoundRow]:
        return rounds_of(self.store)

    @cached_property
    def _rounds(self) -> OpenRounds:
        return open_rounds(self._all_rounds)

    def rounds(self) -> list[RoundRow]:
        """The open rounds that this rater takes part in, oldest first."""
        return [r for r in self._all_rounds if sharing.takes_part(self.rater, r.key, self._rounds)]

    def has_rated(self, row: CardRow) -> bool:
        return self.rater in unpack_names(row.rated_by)

    def needs(self, row: CardRow) -> bool:
        # The rounds are read only for an item that is in one.
        return not self.has_rated(row) and sharing.needs(
            self._need(row), self.rater, self._rounds if row.rounds else {}, self._holders(row)
        )

    def round_needs(self, name: str, row: CardRow) -> bool:
        return sharing.round_needs(
            self._need(row), name, self.rater, self._rounds, self._holders(row)
        )

    def leaves_to_others(self, row: CardRow) -> bool:
        """Whether this rater's rating of it was retracted, and others can meet its needs."""
        retracted = self.rater in unpack_names(row.retracted)
        return retracted and not sharing.needs(self._need(row), self.rater, self._rounds)

    def workload(self) -> list[Workload]:
        unrated, needed, redo = Counter[str](), Counter[str](), Counter[str]()
        not_rated_by_them = {"rated_by": rated_by(self.rater, wanted=False)}
        groups = self.store.tally(
            CARDS, ("rubric", "needs", "rounds", "retracted"), not_rated_by_them
        )
        for (rubric, ratings, rounds, retracted), count in groups.items():
            unrated[rubric] += count
            if sharing.needs(Need(ratings, unpack_counts(rounds)), self.rater, self._rounds):
                needed[rubric] += count
                redo[rubric] += count if retracted else 0
        if any(self.rater in unpack_names(retracted) for *_, retracted in groups):
            left_to_others = self._team.left_to_others(self.rater, self._rounds)
            needed, redo = needed - left_to_others, redo - left_to_others
        for row in self.store.get(CARDS, list(self._held_by_others)).values():
            need = self._need(row)
            taken = sharing.needs(need, self.rater, self._rounds) and not self.needs(row)
            if taken and not self.has_rated(row):
                needed[row.rubric] -= 1
                redo[row.rubric] -= bool(row.retracted)
        return [
            Workload(rubric, count, count - unrated[rubric], needed[rubric], redo=redo[rubric])
            for (rubric,), count in sorted(self.store.tally(CARDS, ("rubric",), {}).items())
        ]

    def _holders(self, row: CardRow) -> list[str]:
        """The other raters who hold an item, less any who have rated it since."""
        rated = unpack_names(row.rated_by)
        return [rater for rater in self._held_by_others.get(row.key, ()) if rater not in rated]

    def _need(self, row: CardRow) -> Need:
        need = Need(row.needs, unpack_counts(row.rounds))
        if self.rater not in unpack_names(row.retracted):
            return need
        others = self._team.able_to_take(row.rubric, row.rated_by, row.retracted)
        return sharing.unmet_by(need, others, self._rounds)
