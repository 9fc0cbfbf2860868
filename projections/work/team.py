"""Who else could take an item from someone whose own rating of it was retracted."""

from collections import Counter
from collections.abc import Callable

from verdict_ledger.domain import sharing
from verdict_ledger.domain.access.accounts import Accounts
from verdict_ledger.domain.governance import Governance
from verdict_ledger.domain.handles import handle_key
from verdict_ledger.domain.sharing import Need, OpenRounds
from verdict_ledger.projections.agreement.table import known_raters
from verdict_ledger.projections.cards.table import CARDS
from verdict_ledger.projections.engine.packing import in_set, unpack_counts, unpack_names
from verdict_ledger.projections.engine.store import Store


def raters_with_accounts(accounts: Accounts) -> list[str]:
    return [name for name, a in accounts.items() if a.token_hash and "rater" in a.roles]


class Team:
    """The other raters, by their handles' keys. Nothing is read until a retraction calls for it."""

    def __init__(
        self, store: Store, governance: Governance, accounts: Callable[[], Accounts]
    ) -> None:
        self._store, self._governance, self._accounts = store, governance, accounts
        self._by_rubric: dict[str, set[str]] = {}

    def able_to_take(self, rubric: str, rated_by: str, retracted: str | None) -> set[str]:
        """The raters who could take an item, given those columns of its row in the cards table."""
        if rubric not in self._by_rubric:
            self._by_rubric[rubric] = self._active_raters(rubric)
        return self._by_rubric[rubric] - {*unpack_names(rated_by), *unpack_names(retracted)}

    def left_to_others(self, rater: str, rounds: OpenRounds) -> Counter[str]:
        """By rubric, how many items would need this rater, but are left to others."""
        retracted_from_them = {"retracted": in_set(rater), "rated_by": in_set(rater, wanted=False)}
        columns, counts = ("rubric", "rated_by", "retracted", "needs", "rounds"), Counter[str]()
        for group, count in self._store.tally(CARDS, columns, retracted_from_them).items():
            rubric, rated_by, retracted, ratings, in_rounds = group
            need = Need(ratings, unpack_counts(in_rounds))
            rest = sharing.unmet_by(need, self.able_to_take(rubric, rated_by, retracted), rounds)
            if sharing.needs(need, rater, rounds) and not sharing.needs(rest, rater, rounds):
                counts[rubric] += count
        return counts

    def _active_raters(self, rubric: str) -> set[str]:
        """Users with the rater role and raters with no account, unless suspended or finished."""
        accounts, known = self._accounts(), known_raters(self._store, rubric)
        people = {handle_key(name) for name, kind in known.items() if kind == "human"}
        people -= set(map(handle_key, accounts))
        people |= set(map(handle_key, raters_with_accounts(accounts)))
        people -= set(map(handle_key, self._governance.suspended))
        return {name for name in people if not self._governance.finishes.covers(name, rubric)}
