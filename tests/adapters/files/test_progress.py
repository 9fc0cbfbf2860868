"""Imports and exports report their progress from the start of the work to its end."""

import io

import pytest

from tests.support.basics import SCREENING, adopt
from verdict_ledger.adapters.postgres import log
from verdict_ledger.services import exports


def steps_of(work, *arguments, **options):
    steps = []
    work(*arguments, **options, progress=lambda done, total: steps.append((done, total)))
    return steps


def test_an_import_counts_its_rehearsal_as_part_of_the_work(ledger, write):
    adopt(ledger, SCREENING)
    rows = "".join(f"i{n},x,include\n" for n in range(8))
    path = write("a.csv", "item,rater,decision\n" + rows)
    options = {"rubric": "screening", "batch_size": 4}
    assert steps_of(ledger.import_files, path, **options) == [(4, 8), (8, 8)]
    # Items that the ledger already has are rehearsed first.
    assert steps_of(ledger.import_files, path, **options) == [(2, 8), (4, 8), (6, 8), (8, 8)]


@pytest.mark.parametrize("format", ["events", "ratings", "cards", "references", "history"])
def test_an_export_moves_in_steps_to_its_total(ledger, write, monkeypatch, format):
    rows = "".join(f"p{n},Study {name},On {name}\n" for n, name in enumerate("abcde"))
    ledger.import_files(write("search.csv", "id,title,abstract\n" + rows))
    monkeypatch.setattr(exports, "ITEMS_AT_ONCE", 2)
    monkeypatch.setattr("verdict_ledger.core.progress.ITEMS_AT_ONCE", 2)
    monkeypatch.setattr(log, "PAGE", 2)
    rubric = None if format == "events" else "screening"
    steps = steps_of(ledger.export, format, io.BytesIO(), rubric=rubric)
    total = ledger.position() if format == "events" else 5
    assert steps == [(done, total) for done in [*range(2, total, 2), total]]
