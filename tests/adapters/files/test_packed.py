"""Gzipped files and ZIP archives give what their contents give."""

import gzip
import io
import json
import lzma
import tracemalloc
import zipfile

import pytest

from tests.adapters.files.saving import delimited, json_lines, workbook
from tests.support.basics import SCREENING, adopt
from verdict_ledger import InvalidInput

ROWS = [["item", "decision"], ["p1", "include"], ["p2", "exclude"]]
PLAIN = delimited(ROWS)


def zipped(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", method) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return packed.getvalue()


@pytest.fixture
def take(ledger, write):
    adopt(ledger, SCREENING)

    def take(name, data):
        return ledger.import_files(write(name, data), rubric="screening", rater_from_file=True)

    return take


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("ann.csv.gz", gzip.compress(PLAIN)),
        ("ann.csv", gzip.compress(PLAIN[:20]) + gzip.compress(PLAIN[20:])),
        ("ann.jsonl.GZ", gzip.compress(json_lines(ROWS))),
        ("ann.xlsx.gz", gzip.compress(workbook(ROWS))),
        ("a.zip", zipped({"x/": "", "x/ann.csv": PLAIN, "__MACOSX/x/._ann.csv": "\0"})),
        ("a.zip", zipped({"ann.xlsx": workbook(ROWS)})),
        ("a.zip", zipped({"ann.csv.gz": gzip.compress(PLAIN)})),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_packed_file_is_the_plain_one(name, data, take, ledger):
    assert take(name, data).ratings.recorded == 2
    assert [(r.rater, r.scores) for r in ledger.card("p2").ratings] == [
        ("ann", {"decision": "exclude"})
    ]
    assert take("ann.csv", PLAIN).ratings.recorded == 0


def test_rayyans_archive_is_its_two_files_together(ledger, write):
    log = "created_at,user_id,article_id,key,value\n2026-01-05 10:00:00 UTC,7,100,included,-1\n"
    votes = 'RAYYAN-INCLUSION: {"Ann"=>"Excluded"}'
    articles = delimited([["key", "title", "authors", "notes"], ["rayyan-100", "Oats", "", votes]])
    files = {"articles.csv": articles, "customizations_log.csv": log, "100.pdf": "%PDF"}
    report = ledger.import_files(write("export.zip", zipped(files)))
    assert [file.format for file in report.files] == ["rayyan-articles", "rayyan"]
    assert "passed over: 1, such as '100.pdf'" in " ".join(report.files[0].notes)
    card = ledger.card("100")
    assert (card.text, [rating.rater for rating in card.ratings]) == ("Oats", ["7"])


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (gzip.compress(PLAIN)[:-9], "damaged or unfinished"),
        (gzip.compress(PLAIN)[:-8] + bytes(8), "damaged or unfinished"),
        (gzip.compress(gzip.compress(PLAIN)), "Unpack it first"),
        (lzma.compress(PLAIN), "Unpack it first"),
        (zipped({"a.csv": PLAIN}, zipfile.ZIP_BZIP2), "Unpack it first"),
        (zipped({"a.pdf": "%PDF"}), "holds no file with"),
        (zipped({"a.csv": PLAIN}, zipfile.ZIP_STORED).replace(b"p1", b"p3"), "cannot be unpacked"),
        (zipped({f"{n}.csv": "" for n in range(1001)}), "limit of 1,000 files"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_unpacked_is_named(data, words, take):
    with pytest.raises(InvalidInput, match=words):
        take("ann", data)


def test_past_the_limit_it_is_refused_without_being_held(ledger, write):
    mebibyte = gzip.compress(bytes(2**20))
    first = write("a.json.gz", gzip.compress(json.dumps([{"item": "x"}]).encode()))
    second = write("b.csv.gz", mebibyte * 512)
    ledger.position()
    tracemalloc.start()
    try:
        with pytest.raises(InvalidInput, match=r"b.csv.gz: unpacked with the other .* 512 MiB"):
            ledger.import_files(first, second, rubric="evidence")
        assert tracemalloc.get_traced_memory()[1] < 30_000_000
    finally:
        tracemalloc.stop()


def test_an_archive_is_refused_by_the_size_that_it_states(take):
    data = bytearray(zipped({"a.csv": PLAIN}))
    at = data.index(b"PK\x01\x02") + 24
    data[at : at + 4] = (2**29 + 1).to_bytes(4, "little")
    with pytest.raises(InvalidInput, match="limit of 512 MiB"):
        take("a.zip", bytes(data))
