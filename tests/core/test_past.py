"""Totals at an earlier position fold only the items that have events on both sides of it."""

import random

import pytest

from tests.support.basics import STRONG, WEAK
from tests.support.histories import random_history
from tests.support.random_team import Team
from verdict_ledger.core.view import LedgerView
from verdict_ledger.projections.engine.fold import Fold
from verdict_ledger.projections.engine.kinds import EVERY


@pytest.fixture
def folded(monkeypatch):
    """The streams of the item events that are folded."""
    streams, evolve = set(), Fold._evolve
    monkeypatch.setattr(
        Fold, "_evolve", lambda own, r: streams.add(r.originator_id) or evolve(own, r)
    )
    return streams


def test_only_an_item_that_has_changed_since_is_folded(ledger, folded):
    def rate(item, rater, scores):
        ledger.acting_as(rater).rate(item, scores, rubric="evidence")

    for item in ("done", "going"):
        ledger.submit(item, text="A claim", rubric="evidence")
        rate(item, "ann", STRONG)
    rate("done", "bo", STRONG)
    middle = ledger.position()
    rate("going", "bo", WEAK)
    ledger.submit("later", text="A claim", rubric="evidence")
    folded.clear()
    [summary] = ledger.summary(as_of=middle).rubrics
    assert (summary.items, summary.statuses["approved"], summary.statuses["disputed"]) == (2, 2, 0)
    assert [card.item for card in ledger.cards(status="approved", as_of=middle)] == [
        "done",
        "going",
    ]
    folded.clear()
    ledger.summary(as_of=middle), ledger.agreement("evidence", as_of=middle)
    assert folded == {"item/evidence/going"}


def test_open_alerts_are_counted_as_they_were_without_running_the_monitors(ledger, monkeypatch):
    commands, _ = random_history(random.Random(9), 1500, 150)
    counts = {}

    def note():
        counts[ledger.position()] = sum(alert.open for alert in ledger.drift().alerts)

    for start in range(0, 1500, 150):
        ledger.record(commands[start : start + 150])
        note()
    ledger.acknowledge(ledger.drift().alerts[0].id, reason="Known")
    note()
    ledger.submit("last", text="A claim", rubric="evidence")
    *_, before, after = counts.values()
    assert before > after and len(set(counts.values())) > 2
    monkeypatch.setattr(LedgerView, "_refolded", None)
    assert {at: ledger.summary(as_of=at).rubrics[0].open_alerts for at in counts} == counts


def test_a_round_that_has_since_closed_was_open(ledger):
    ledger.submit("c1", text="A claim", rubric="evidence")
    before = ledger.position()
    ledger.open_round("pilot", rubric="evidence", items=["c1"])
    during = ledger.position()
    ledger.close_round("pilot")
    after = ledger.position()
    ledger.submit("c2", text="A claim", rubric="evidence")
    listed = [len(ledger.progress(as_of=at).rounds) for at in (before, during, after)]
    assert listed == [0, 1, 0]


@pytest.mark.parametrize("seed", range(3))
def test_every_table_is_as_it_was_when_the_log_ended_there(ledger, seed):
    team, then = Team(ledger, random.Random(seed)), {}
    tables = [
        *(each.table for each in EVERY.per_item),
        *(table for table in EVERY.tables if table.spells),
    ]

    def read(store):
        return [
            (
                store.select(table, {}),
                store.select(table, {}, limit=3, offset=2),
                dict(store.tally(table, ("rubric",), {})),
            )
            for table in tables
        ]

    for _ in range(30):
        team.step()
        with ledger._session.reading() as now:
            then[now.position] = read(now.store)
    for position, expected in then.items():
        with ledger._session.reading(position) as earlier:
            assert read(earlier.store) == expected


def test_a_ledger_is_not_called_empty_because_it_began_later(ledger, cli):
    assert "This ledger has no events" in cli.run("status").out
    ledger.submit("c1", text="A claim", rubric="evidence")
    assert cli.run("status", "--as-of", "0").out == "No events had been recorded by then.\n"
