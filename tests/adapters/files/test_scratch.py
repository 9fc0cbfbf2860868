"""An import that keeps its work on disk gives what the rules say, however little memory it has."""

import errno
import gc
import hashlib
import random
import sqlite3
import tempfile
import tracemalloc
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from decimal import Decimal

import pytest

from tests.support.basics import adopt, refused
from verdict_ledger import Content, ImportRefused, Rate, StoreError
from verdict_ledger.adapters.files.scratch import copies, space, spool
from verdict_ledger.adapters.files.source import Source
from verdict_ledger.core import unit_of_work
from verdict_ledger.domain.items.commands import Origin
from verdict_ledger.domain.senate.events import RATERS_STREAM, RaterSuspended
from verdict_ledger.services.imports import rehearsal, run

RUBRIC = 'name = "r"\n[dimensions.label]\ntype = "nominal"\nlabels = ["a", "b"]\n'


@pytest.fixture
def little_memory(monkeypatch):
    monkeypatch.setattr(space, "KEPT_IN_MEMORY", 3)
    monkeypatch.setattr(space, "_CACHE_KIB", 1)
    monkeypatch.setattr(spool, "_REVISED_AT_ONCE", 5)
    monkeypatch.setattr(spool, "_WRITTEN_AT_ONCE", 2)
    monkeypatch.setattr(spool, "_TEXTS_IN_MEMORY", 2)
    monkeypatch.setattr(copies, "IN_MEMORY", 10)


def random_rows(chance, dated):
    """Each is an item, a rater, a label and a day. Some raters rate an item again."""
    return [
        (f"i{chance.randrange(40)}", chance.choice("xyz"), chance.choice("ab"), day)
        for day in (chance.randint(1, 9) if dated else 0 for _ in range(150))
    ]


def table(rows):
    return "item,rater,label,rated_at,text,group\n" + "".join(
        f"{item},{rater},{label},{f'2026-03-0{day}' * bool(day)},About {item},g{len(item)}\n"
        for item, rater, label, day in rows
    )


@pytest.mark.parametrize("in_order", [False, True])
@pytest.mark.parametrize("dated", [False, True])
def test_rows_are_recorded_by_time_then_lot_then_row(ledger, write, little_memory, dated, in_order):
    rows = random_rows(random.Random(1), dated)
    adopt(ledger, RUBRIC)
    options = {"rubric": "r", "tags": ["group"], "in_order": in_order, "batch_size": 17}
    ledger.import_files(path := write("a.csv", table(rows)), **options)

    def key(row):
        return row[3], b"" if in_order else hashlib.sha256(row[0].encode()).digest()

    expected, met = [], set()
    for item, rater, label, _ in sorted(rows, key=key):
        expected += [(item, f"About {item}"), (item, f"g{len(item)}")] * (item not in met)
        expected.append((item, (rater, label)))
        met.add(item)
    said = {
        "item.submitted.v1": lambda data: data["content"]["text"],
        "item.tagged.v1": lambda data: data["tags"]["group"],
        "rating.scored.v1": lambda data: (data["rater"], data["scores"]["label"]),
    }
    log = ledger.log()
    assert [(e.item, said[e.type](e.data)) for e in log if e.type in said] == expected
    assert ledger.import_files(path, **options).ratings.duplicates == len(rows)
    assert ledger.position() == len(log)


def test_two_values_of_a_tag_are_caught_however_far_apart(ledger, write, little_memory):
    adopt(ledger, RUBRIC)
    rows = "".join(f"i{n},x,a,one\n" for n in range(20))
    path = write("a.csv", f"item,rater,label,group\n{rows}i0,y,a,two\n")
    with refused(ImportRefused, "'i0' has group 'two' here, but 'one' in a.csv, row 2"):
        ledger.import_files(path, rubric="r", tags=["group"])


def test_a_refusal_that_a_worker_finds_stops_the_whole_import(ledger, write, monkeypatch):
    adopt(ledger, RUBRIC)
    rows = "".join(f"i{n},x,a\n" for n in range(30))
    ledger.import_files(write("a.csv", "item,rater,label\n" + rows), rubric="r", kind="judge")
    path, before, here = write("b.csv", "item,rater,label\n" + rows.replace(",a", ",b")), 31, []
    call = rehearsal.Rehearsal.__call__
    monkeypatch.setattr(rehearsal.Rehearsal, "__call__", lambda *a: here.append(1) or call(*a))
    monkeypatch.setattr(run, "COMMANDS_WORTH_A_WORKER", 1)
    monkeypatch.setenv("VLEDGER_WORKERS", "2")
    with pytest.raises(ImportRefused) as caught:
        ledger.import_files(path, rubric="r", batch_size=5)
    problems = caught.value.report.problems
    assert sorted(problem.place for problem in problems) == list(range(2, 32))
    assert all("cannot now rate it as a human" in problem.message for problem in problems)
    assert (len(here), ledger.position()) == (3, before)


def test_only_items_that_could_be_refused_are_decided_twice(ledger, write, monkeypatch):
    decided, decide = [], unit_of_work.decide
    monkeypatch.setattr(unit_of_work, "decide", lambda *a: decided.append(a[0].id) or decide(*a))
    adopt(ledger, RUBRIC)
    header = "item,rater,label\n"
    ledger.import_files(write("a.csv", header + "old,x,a\nold,x,b\n"), rubric="r")
    assert decided == ["old"] * 2
    decided.clear()
    rows = "old,y,a\nnew,x,a\nnew,y,b\nagain,x,a\nagain,x,b\n"
    ledger.import_files(write("b.csv", header + rows), rubric="r", batch_size=2)
    assert Counter(decided) == {"old": 2, "new": 2, "again": 4}


@pytest.mark.parametrize(
    ("rows", "tags", "problem"),
    [
        (["z,x,a,human", "z,x,a,judge"], [], "cannot now rate it as a judge"),
        (["old,x,b,judge"], [], "cannot now rate it as a judge"),
        (["z,x,gone,human"], [], "is rated under version 2"),
        (["z,barred,a,human"], [], "was suspended"),
        (["z,x,a,human,v"], ["more", *(f"t{n}=v" for n in range(50))], "over the limit of 50"),
    ],
)
def test_a_row_that_only_a_rule_refuses_stops_the_whole_import(ledger, write, rows, tags, problem):
    header = "item,rater,label,kind,more\n"
    adopt(ledger, RUBRIC.replace('"b"', '"b", "gone"'))
    adopt(ledger, RUBRIC)
    ledger.import_files(write("a.csv", header + "old,x,a,human\n"), rubric="r")
    if "suspended" in problem:
        with ledger._session.writing() as work:
            work.append(RATERS_STREAM, RaterSuspended(rater="barred", case="case-1"))
    before = ledger.position()
    path = write("b.csv", header + "\n".join(["i1,x,a,human", "i2,x,a,human", *rows]))
    for batch_size in (1, 100):
        with refused(ImportRefused, problem):
            ledger.import_files(path, rubric="r", in_order=True, batch_size=batch_size, tags=tags)
        assert ledger.position() == before


@pytest.mark.parametrize("batch_size", [1, 100])
def test_refusals_are_listed_item_by_item_whatever_the_batch_size(ledger, write, batch_size):
    adopt(ledger, RUBRIC)
    rows = ["p,x,a,human", "q,x,a,human", "q,x,a,judge", "p,x,a,judge"]
    path = write("a.csv", "item,rater,label,kind\n" + "\n".join(rows))
    with pytest.raises(ImportRefused) as caught:
        ledger.import_files(path, rubric="r", in_order=True, batch_size=batch_size)
    assert [problem.place for problem in caught.value.report.problems] == [5, 4]


def test_a_dry_run_does_not_wait_for_a_writer(ledger, write):
    adopt(ledger, RUBRIC)
    path = write("a.csv", "item,rater,label\np,x,a\n")
    with ledger._session.writing(), ThreadPoolExecutor() as other:
        report = other.submit(ledger.import_files, path, rubric="r", dry_run=True).result()
    assert report.ratings.recorded == 1


def test_memory_does_not_grow_with_a_table(ledger, write, monkeypatch):
    adopt(ledger, RUBRIC)
    monkeypatch.setattr(spool, "_REVISED_AT_ONCE", 50)
    peaks = []
    for size in (1_200, 1_200, 4_800):
        rows = "".join(f"i{n},x,a,{n} {'word ' * 800}\n" for n in range(size))
        path = write("a.csv", "item,rater,label,text\n" + rows)
        # A peak holds garbage too, so each import starts with the collector in the same state.
        gc.collect()
        tracemalloc.start()
        try:
            ledger.import_files(path, rubric="r", batch_size=100, dry_run=True, encoding="utf-8")
            peaks.append(tracemalloc.get_traced_memory()[1])
        finally:
            tracemalloc.stop()
    # The larger file has 14 MB more.
    assert peaks[2] - max(peaks[:2]) < 2_000_000


@pytest.mark.parametrize(
    "more",
    [
        {},
        {"revision": 2, "note": "A note", "occurred_at": datetime(2026, 3, 1, tzinfo=UTC)},
        {
            "revision": Content(text="Text", evidence=None),
            "kind": "judge",
            "model": "m",
            "run": "1",
        },
        {"stated_composite": 0.0},
        {"scores": {"label": Decimal("0.10")}},
        {"aspects": ["covered"], "round": "pilot"},
    ],
)
def test_a_rating_comes_back_from_disk_whole(more):
    origin = Origin("a.csv", 7, occurrence=2, unchecked=True)
    more = {"scores": {"label": "a"}} | more
    rating = Rate(rubric="r", item="i", rater="x", origin=origin, **more)
    with space.scratch_space() as scratch:
        [back] = spool.Spool(scratch, [rating])
    assert back == rating
    if isinstance(rating.revision, Content):
        assert back.revision.model_fields_set == {"text", "evidence"}


def test_a_file_that_changes_is_read_as_it_was(write):
    source = Source(path := write("a.csv", "one\ntwo\n"))
    path.write_text("three\n")
    assert [list(source.lines()), list(source.lines())] == [["one\n", "two\n"]] * 2


def test_a_full_temporary_folder_is_named_and_nothing_is_recorded(ledger, write, monkeypatch):
    adopt(ledger, RUBRIC)
    path = write("a.csv", "item,rater,label\n" + "".join(f"i{n},x,a\n" for n in range(3_000)))
    connect = sqlite3.connect

    def small(*arguments, **options):
        connection = connect(*arguments, **options)
        connection.execute("PRAGMA max_page_count = 8")
        return connection

    def full(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(sqlite3, "connect", small)
    with refused(StoreError, "temporary folder cannot hold .*disk is full.* TMPDIR"):
        ledger.import_files(path, rubric="r")
    monkeypatch.setattr(copies, "IN_MEMORY", 10)
    monkeypatch.setattr(tempfile, "TemporaryFile", full)
    with refused(StoreError, "temporary folder cannot hold .*No space left"):
        ledger.import_files(path, rubric="r")
    assert ledger.position() == 1


@pytest.mark.parametrize("name", ["missing", "a.csv", "."])
def test_a_temporary_folder_that_is_passed_over_is_mentioned(
    ledger, write, name, monkeypatch, caplog
):
    path = write("a.csv", "item,rater,rigor_score\nc1,ann,4\n")
    monkeypatch.setenv("TMPDIR", str(path.parent / name))
    assert ledger.import_files(path, rubric="evidence").ratings.recorded == 1
    assert ("TMPDIR is not a folder" in caplog.text) == (name != ".")


def test_an_interrupted_import_says_how_to_finish_it(cli, write, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(run.OutcomeCounter, "add", interrupt)
    path = write("a.csv", "item,rater,rigor_score\nc1,ann,4\n")
    done = cli.run("import", path, "--rubric", "evidence", code=1)
    assert "Whatever it had recorded stays. Run the same import again" in done.err
