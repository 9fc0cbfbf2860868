"""Workers must give the rows that the write path gave, one command at a time."""

import random

import pytest

from tests.support.basics import STRONG
from tests.support.histories import random_history
from tests.support.random_team import Team
from verdict_ledger import Content, Rate, Submit
from verdict_ledger.adapters.postgres import log
from verdict_ledger.core import projecting
from verdict_ledger.core.page_fold import PageFolder
from verdict_ledger.projections.engine import fold


@pytest.fixture
def folded_here(monkeypatch):
    """Two workers share even a short log. It lists the pages that this process folds itself."""
    pages, call = [], PageFolder.__call__
    monkeypatch.setenv("VLEDGER_WORKERS", "2")
    monkeypatch.setattr(projecting, "EVENTS_WORTH_WORKERS", 1)
    monkeypatch.setattr(log, "PAGE", 23)
    monkeypatch.setattr(PageFolder, "__call__", lambda *both: pages.append(both) or call(*both))
    return pages


@pytest.mark.parametrize("seed", range(2))
def test_any_teams_history_is_verified_and_rebuilt_by_workers(
    ledger, seed, folded_here, monkeypatch
):
    with monkeypatch.context() as alone:
        # Otherwise the monitors would start two workers each time that they catch up.
        alone.setenv("VLEDGER_WORKERS", "0")
        team = Team(ledger, random.Random(seed))
        for _ in range(40):
            team.step()
        team.rate_new_items(10)
    folded_here.clear()
    # The workers catch up on those last items, from the middle of the log.
    ledger.drift()
    assert ledger.verify().ok
    assert ledger.rebuild().corrected == 0
    assert not folded_here


def test_workers_restore_a_log_with_alerts_and_keys(ledger, new_ledger, tmp_path, folded_here):
    ledger.record(random_history(random.Random(1), 1200, 150)[0])
    ledger.backup(tmp_path / "a.backup")
    folded_here.clear()
    (copy := new_ledger()).restore(tmp_path / "a.backup")
    assert not folded_here
    assert ledger.drift().alerts
    assert (copy.drift(), copy.cards()) == (ledger.drift(), ledger.cards())


def test_workers_find_a_wrong_row(ledger, owner, folded_here):
    ledger.record(random_history(random.Random(2), 200, 30)[0])
    owner.execute("UPDATE cards SET status = 'mistaken' WHERE item = 'c7'")
    [fault] = ledger.verify().faults
    assert "cards projection differs from the events in 1 row" in fault.message
    assert ledger.rebuild().corrected == 1


def test_a_crowded_item_is_not_read_again_for_each_page(ledger, folded_here, monkeypatch):
    for module in (fold, projecting):
        monkeypatch.setattr(module, "LONG_HISTORY", 10)
    about, scores = {"rubric": "evidence", "item": "c"}, STRONG
    ratings = [Rate(**about, rater=f"r{n}", scores=scores) for n in range(90)]
    ledger.record([Submit(**about, content=Content(text="A claim")), *ratings])
    ledger.drift()
    folded_here.clear()
    assert ledger.rebuild().corrected == 0
    assert [len(page.earlier) for _, page in folded_here] == [0, 0, 0, 0]
