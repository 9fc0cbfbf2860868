"""What an import says of the files, options and names that it cannot use as they are."""

import io
import json
import zipfile

import pytest

from tests.support.basics import refused
from verdict_ledger import InvalidInput
from verdict_ledger.cli.wording import for_terminal

RIS = "TY  - JOUR\nTI  - Oats\nER  -\n"


def zipped(*names):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name in names:
            archive.writestr(name, "{}")
    return data.getvalue()


KINDS = {
    "a.pdf": (b"%PDF-1.7\n\xe2\x00", "a PDF"),
    "scores": (b"PAR1\x15\x04\x00", "a Parquet file"),
    "a.png": (b"\x89PNG\r\n\x1a\n\x00", "an image"),
    "zotero.sqlite": (b"SQLite format 3\0", "an SQLite database"),
    "a.enl": (b"SQLite format 3\0", "an EndNote library"),
    "a.asreview": (zipped("project.json"), "an ASReview project"),
    "a.docx": (zipped("[Content_Types].xml", "word/document.xml"), "a word processor's"),
    "a.doc": (b"\xd0\xcf\x11\xe0\x00", "a word processor's"),
    "a.rtf": (rb"{\rtf1 TY}", "a word processor's"),
    "a.xls": (b"\xd0\xcf\x11\xe0\x00", "an old .xls"),
    "a.ods": (zipped("mimetype", "content.xml"), "an OpenDocument"),
    "page.ris": ("\n<!DOCTYPE html>\n<html>Sign in", "a web page"),
    "a.xml": ('<?xml version="1.0"?>\n<PubmedArticleSet>', "PubMed's XML"),
    "b.xml": ('<?xml version="1.0"?>\n<mods/>', "XML, but not EndNote's"),
    "a.enw": ("%0 Journal Article\n%T Oats\n", "in EndNote's tagged format"),
    "run.json": ('{"testCases": [{"metricsData": []}]}', "a test run of DeepEval"),
}


@pytest.mark.parametrize("name", KINDS)
def test_a_file_with_no_reader_is_named_for_what_it_is(name, ledger, write):
    data, kind = KINDS[name]
    with refused(InvalidInput, f"^{name}: it is {kind}"):
        ledger.import_files(write(name, data))


@pytest.fixture
def screening(ledger, write):
    rubric = write("screening.toml", ledger.draft_rubric(template="screening").toml)
    return lambda *paths, **options: ledger.import_files(*paths, rubric=rubric, **options)


def tasks(*annotations):
    result = [{"from_name": "decision", "type": "choices", "value": {"choices": ["include"]}}]
    given = [{"id": n, "completed_by": 1, "result": result} | a for n, a in enumerate(annotations)]
    return json.dumps([{"id": 1, "data": {"text": "Hello"}, "annotations": given}])


def test_label_studios_files_are_named_after_their_raters(screening, ledger, write):
    files = write("ana.json", tasks({})), write("ben.json", tasks({}, {"last_action": "rejected"}))
    notes = screening(*files, rater_from_file=True).files[1].notes
    assert [rating.rater for rating in ledger.card("1").ratings] == ["ana", "ben"]
    assert notes == ["Not ratings: annotations that a reviewer rejected (1)."]
    with refused(InvalidInput, "2 people's ratings, so --rater-from-file"):
        screening(write("cy.json", tasks({}, {"completed_by": 2})), rater_from_file=True)


@pytest.mark.parametrize(
    ("name", "text", "options"),
    [
        ("a.ris", RIS, {"rater": "ann", "separator": ";", "columns": {"title": "T"}}),
        ("a.json", tasks({}), {"rater": "ann", "kind": "judge", "zone": "UTC"}),
        ("a.csv", "item,rater,decision\np,ann,include\n", {"sheet": "2", "id_prefix": "x"}),
    ],
    ids=["search", "tool", "table"],
)
def test_no_option_is_ignored_in_silence(name, text, options, screening, write):
    notes = screening(write(name, text), encoding="utf-8", **options).files[0].notes
    unused = {note for note in notes if "no use" in note}
    assert unused == {f"This file had no use for `{option}`." for option in options}


def test_names_that_differ_only_in_punctuation_are_queried(screening, write):
    def asked(*raters):
        rows = "".join(f"p,{rater},include\n" for rater in raters)
        path = write("a.csv", "item,rater,decision\n" + rows)
        return " ".join(map(for_terminal, screening(path).files[0].notes))

    printed = asked("ana.", "ana", "Bo Li", "r1.1", "r11")
    assert printed.count("the same rater") == 1 and "--alias ana.=ana" in printed
    printed = asked("ana.", "bo_li")
    assert (
        printed.count("the same rater") == 1 and "Is 'bo_li' the same rater as 'Bo Li'" in printed
    )
