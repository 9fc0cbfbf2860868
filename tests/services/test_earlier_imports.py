"""Listing and withdrawing the imports of releases that did not mark them."""

from datetime import timedelta
from itertools import count
from pathlib import Path

import pytest

from tests.support.basics import SCREENING, adopt, fixed_clock
from tests.support.wrong_files import INCLUDE
from verdict_ledger import Content, Rate, Submit
from verdict_ledger.domain.imports.sources import file_in
from verdict_ledger.domain.items.commands import Origin


def test_unmarked_events_are_grouped_by_file_actor_and_unbroken_run(new_ledger):
    """As earlier releases recorded them."""
    now = [fixed_clock()]
    ledger, items = new_ledger(clock=lambda: now[0]), count()
    adopt(ledger, SCREENING)

    def record(*files, by="lead", after_minutes=0):
        now[0] += timedelta(minutes=after_minutes)
        about = {"rubric": "screening", "rater": "r1", "scores": INCLUDE}
        commands = [Rate(**about, item=f"i{next(items)}", origin=Origin(file, 1)) for file in files]
        ledger.acting_as(by).record(commands)

    record("a.csv", "b.csv", "a.csv")
    record("b.csv", after_minutes=1)
    ledger.drift()
    record("a.csv", after_minutes=1)
    record("a.csv", after_minutes=600)
    record("a.csv", by="second")
    ledger.record([Submit(rubric="screening", item="other", content=Content(text="A break"))])
    record("a.csv", by="second")
    assert [(each.files, each.by, each.ratings) for each in ledger.imports().imports] == [
        (["a.csv"], "lead", 3),
        (["b.csv"], "lead", 2),
        (["a.csv"], "lead", 1),
        (["a.csv"], "second", 1),
        (["a.csv"], "second", 1),
    ]
    done = ledger.withdraw_import(1, reason="Wrong")
    assert [change.item for change in done.changes] == ["i0", "i2", "i4"]
    assert [each.number for each in done.run_again] == [2, 3, 4, 5] and ledger.verify().ok


@pytest.mark.parametrize("release", ["format-1", "format-2", "release-2"])
def test_each_import_of_a_released_ledger_can_be_withdrawn(ledger, release):
    ledger.restore(Path(__file__).parents[1] / "store/released" / release / "ledger.backup")
    for each in ledger.imports().imports:
        ledger.withdraw_import(each.number, reason="Wrong", with_later_work=True)
    imported = {entry.position for entry in ledger.log() if entry.origin}
    counting = {at for card in ledger.cards() for each in card.ratings for at in each.positions}
    assert imported and imported.isdisjoint(counting) and ledger.verify().ok


@pytest.mark.parametrize(
    ("origin", "file"),
    [
        ("votes, final.csv, row 3", "votes, final.csv"),
        ("Smith, J. history.json, 'a, b.pdf'[0]", "Smith, J. history.json"),
        ("export, all", "export"),
    ],
)
def test_a_file_is_told_from_its_place(origin, file):
    assert file_in(origin) == file
