import random
from types import SimpleNamespace

import pytest

from tests.support.histories import answers, random_history
from verdict_ledger.adapters.postgres import log, mapper
from verdict_ledger.projections.engine import fold
from verdict_ledger.projections.engine.kinds import EVERY


def record_in_batches(ledger, commands, size):
    for start in range(0, len(commands), size):
        ledger.record(commands[start : start + size])


@pytest.mark.parametrize("seed", range(4))
def test_a_rebuild_equals_the_live_state_and_both_match_the_model(ledger, owner, seed, monkeypatch):
    commands, model = random_history(random.Random(seed), 1200, 150)
    record_in_batches(ledger, commands, 37)
    live = answers(ledger)
    assert {card.item: card.status for card in live["cards"]} == {
        name: item.status for name, item in model.items()
    }
    assert live["drift"].alerts
    monkeypatch.setattr(log, "PAGE", 101)
    monkeypatch.setattr(fold, "LONG_HISTORY", 8)
    monkeypatch.setenv("VLEDGER_WORKERS", "0")
    assert ledger.rebuild().corrected == 0
    for table in EVERY.tables:
        owner.execute(f"DELETE FROM {table.name}")
    assert not ledger.verify().ok
    assert ledger.rebuild().corrected > 0
    assert answers(ledger) == live
    assert ledger.verify().ok


@pytest.mark.parametrize("seed", range(3))
def test_as_of_the_end_of_any_command_equals_the_ledger_stopped_there(ledger, seed):
    commands, _ = random_history(random.Random(seed), 45, 5)
    then = {}
    for command in commands:
        ledger.record([command])
        then[ledger.position()] = answers(ledger)
    for position, expected in then.items():
        assert answers(ledger, as_of=position) == expected


def test_as_of_in_a_history_long_enough_to_alert(ledger):
    commands, _ = random_history(random.Random(9), 1500, 150)
    ledger.record(commands[:1100])
    position, then = ledger.position(), answers(ledger)
    ledger.record(commands[1100:])
    assert then["drift"].alerts
    assert answers(ledger, as_of=position) == then


@pytest.mark.parametrize("seed", range(2))
def test_with_a_fixed_clock_and_salt_batch_size_changes_nothing(new_ledger, seed, monkeypatch):
    monkeypatch.setattr(mapper, "os", SimpleNamespace(urandom=bytes))
    commands, _ = random_history(random.Random(seed), 700, 80)
    results = []
    for size in (1, 13, 5000):
        ledger = new_ledger()
        record_in_batches(ledger, commands, size)
        results.append((ledger.verify(), answers(ledger)))
    assert results[0][0].ok
    assert results[0] == results[1] == results[2]
