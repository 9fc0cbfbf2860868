"""The query for a rater's next items, on synthetic rows that have no events behind them."""

import random
from itertools import combinations
from types import SimpleNamespace
from zlib import crc32

import pytest

from tests.support.basics import SCREENING
from tests.support.story import Story
from verdict_ledger.adapters.postgres.tables import PostgresStore
from verdict_ledger.adapters.postgres.unrated import StoredUnratedItems
from verdict_ledger.domain.items.events import ItemEnrolled
from verdict_ledger.domain.rubrics.parsing import parse_rubric
from verdict_ledger.projections.cards.table import CARDS, NEEDS_NOBODY, TURNS, card_row

RUBRIC = parse_rubric(SCREENING + "[policy]\nmin_ratings = 3\n")
EVERY_TURN = [("r", turn) for turn in (*TURNS, NEEDS_NOBODY)]
ROWS_READ = """
    SELECT sum(pg_stat_get_xact_tuples_returned(oid)) FROM pg_class
    WHERE relnamespace = current_schema()::regnamespace
"""


def rows_rated_by(raters, count, round=None):
    """The rows of some items that these people, whose names are letters, have rated."""
    story = Story(RUBRIC)
    for name in raters:
        story.rate(name, {"decision": "include"})
    if round:
        place = ItemEnrolled(revision=1, rubric_version=1, round=round, ratings=5)
        story.item.latest.rounds[round] = place
    row, keys = card_row(story.item), [f"{raters}-{round}-{n}" for n in range(count)]
    return [row._replace(key=key, shuffled=crc32(key.encode())) for key in keys]


@pytest.fixture
def put(owner, ledger):
    schema = f"vledger_{ledger.name}"
    owner.execute(f'CREATE SCHEMA "{schema}"')
    (store := PostgresStore(owner, schema)).create(CARDS)
    return lambda rows: store.put(CARDS, rows)


@pytest.fixture
def unrated(owner, ledger):
    """Those of the rater `a`."""
    log = SimpleNamespace(connection=owner, schema=f"vledger_{ledger.name}")
    return StoredUnratedItems(log, "A")


def test_the_items_come_as_if_all_were_sorted(put, unrated):
    panels = ["".join(some) for size in range(4) for some in combinations("abcde", size)]
    rows = [row for p in panels for r in (None, "x", "xy") for row in rows_rated_by(p, 3, r)]
    put(rows)
    left = [row for row in rows if not row.key.startswith("a")]
    for seed in (0, *random.Random(1).sample(range(2**32), 5), 2**32 - 1):
        left.sort(key=lambda row: (row.turn, row.shuffled <= seed, row.shuffled))
        for limit in (16, 64, 256):
            assert unrated.in_turns(EVERY_TURN, seed, limit) == left[:limit]
    in_round = [row for row in left if "-x-" in row.key]
    in_round.sort(key=lambda row: (row.rounds, row.shuffled))
    assert unrated.in_round("x", 16) == in_round[:16] and unrated.in_round("x", 64) == in_round


def test_among_a_crowd_a_page_is_short_only_when_it_has_every_item(put, unrated):
    rows = [rows_rated_by("".join(pair), 1)[0] for pair in combinations("abcdefghijkl", 2)]
    put(rows)
    pages = [unrated.in_turns(EVERY_TURN, seed, 16) for seed in (0, 2**31)]
    assert [len(page) for page in pages] == [16, 16] and set(pages[0]) != set(pages[1])
    assert set(unrated.in_turns(EVERY_TURN, 7, 64)) == {r for r in rows if r.key[0] != "a"}


@pytest.mark.parametrize("analysed", [False, True])
def test_the_server_reads_few_rows_for_a_rater_who_is_far_ahead(put, unrated, owner, analysed):
    put([row for raters in ("ab", "ac", "a", "") for row in rows_rated_by(raters, 500, "x")])
    if analysed:
        owner.execute("ANALYZE cards")
    with owner.transaction():
        [(before,)] = owner.execute(ROWS_READ)
        assert len(unrated.in_turns(EVERY_TURN, 0, 16) + unrated.in_round("x", 16)) == 32
        [(after,)] = owner.execute(ROWS_READ)
    assert 32 <= after - before < 100
