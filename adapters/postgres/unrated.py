"""Finding the items that a rater has not rated, without reading those that they have.

An index of `cards` keeps together the items that the same people have rated. The query hops from
one such group to the next, and the first row of a group tells whether to pass over all of it.
"""

from collections.abc import Sequence

from psycopg.rows import args_row

from verdict_ledger.adapters.postgres.first_read import table_name
from verdict_ledger.adapters.postgres.log import Log
from verdict_ledger.domain.handles import handle_key
from verdict_ledger.projections.cards.table import CARDS, CardRow
from verdict_ledger.projections.engine.packing import in_set, with_count

# Both the groups and the items of a group are read from a starting place to the end, and then
# from the beginning. UNION stops the hopping when it meets a group for the second time. A crowd
# of raters can make as many groups as items, so no more groups are read than rows are wanted.
_QUERY = """
    SELECT found.* FROM unnest(%(names)s::text[], %(turns)s::bigint[]) pool (name, turn), LATERAL (
        WITH RECURSIVE groups (id, wanted) AS (
            SELECT {first_group}, false
            UNION
            SELECT next.* FROM groups, LATERAL (
                (SELECT {group}, {wanted} FROM {cards} WHERE {pool} AND {group} > groups.id
                 ORDER BY 1 LIMIT 1)
                UNION ALL (SELECT {group}, {wanted} FROM {cards} WHERE {pool} ORDER BY 1 LIMIT 1)
                LIMIT 1
            ) next
        )
        SELECT card.* FROM (SELECT id FROM groups WHERE wanted LIMIT %(limit)s) chosen, LATERAL (
            (SELECT * FROM {cards} WHERE {pool} AND {group} = chosen.id AND shuffled > %(seed)s
             ORDER BY shuffled LIMIT %(limit)s)
            UNION ALL
            (SELECT * FROM {cards} WHERE {pool} AND {group} = chosen.id AND shuffled <= %(seed)s
             ORDER BY shuffled LIMIT %(limit)s)
            LIMIT %(limit)s
        ) card
        ORDER BY {order}, shuffled LIMIT %(limit)s
    ) found LIMIT %(limit)s
"""
_IN_TURN = {
    "pool": "rubric = pool.name AND turn = pool.turn",
    "group": "panel",
    # The seed has 32 bits, and a panel's digest has 56.
    "first_group": "%(seed)s::bigint << 24",
    "wanted": "strpos(rated_by, %(rater)s) = 0",
    "order": "shuffled <= %(seed)s",
}
_IN_ROUND = {
    "pool": "round_panel IS NOT NULL",
    "group": "round_panel",
    "first_group": "'' COLLATE \"C\"",
    "wanted": "strpos(rated_by, %(rater)s) = 0 AND strpos(rounds, pool.name) > 0",
    "order": "rounds",
}


class StoredUnratedItems:
    def __init__(self, log: Log, rater: str) -> None:
        self._cursor = log.connection.cursor(row_factory=args_row(CardRow))
        self._cards = table_name(log.schema, CARDS.name)
        [self._rater] = in_set(handle_key(rater)).texts
        self._passed_over: set[int] = set()

    def pass_over(self, panel: int) -> None:
        self._passed_over.add(panel)

    def in_round(self, name: str, limit: int) -> list[CardRow]:
        [(entry,)] = with_count(name).groups
        return self._read(_IN_ROUND, [(entry, 0)], -1, limit)

    def in_turns(self, turns: Sequence[tuple[str, int]], seed: int, limit: int) -> list[CardRow]:
        return self._read(_IN_TURN, turns, seed, limit) if turns else []

    def _read(
        self, parts: dict[str, str], pools: Sequence[tuple[str, int]], seed: int, limit: int
    ) -> list[CardRow]:
        names, turns = map(list, zip(*pools, strict=True))
        values = {
            "names": names,
            "turns": turns,
            "rater": self._rater,
            "seed": seed,
            "limit": limit,
        }
        if self._passed_over:
            parts = parts | {"wanted": parts["wanted"] + " AND panel <> ALL(%(passed)s::bigint[])"}
            values["passed"] = list(self._passed_over)
        # Not prepared, because a plan from when the table was small would scan it for each hop.
        query = _QUERY.format(cards=self._cards, **parts)
        return self._cursor.execute(query, values, prepare=False).fetchall()
