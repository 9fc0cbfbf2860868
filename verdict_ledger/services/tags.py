"""`Ledger`'s method that lists the tags in use."""

from verdict_ledger.core.as_of import AsOf
from verdict_ledger.core.service import Service
from verdict_ledger.projections.cards.tags import known_tags


class Tags(Service):
    def tags(self, *, rubric: str | None = None, as_of: AsOf = None) -> dict[str, list[str]]:
        """Each tag that an item has, with its values."""
        with self._session.reading(as_of) as now:
            now.check_rubric(rubric)
            known = known_tags(now.store, rubric)
            return {name: sorted(known[name]) for name in sorted(known)}
