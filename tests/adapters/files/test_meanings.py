"""A file's own values, and votes in what would pass for a search. All the data is synthetic."""

import pytest

from tests.support.basics import SCREENING, adopt
from verdict_ledger import InvalidInput

REASONS = """
[dimensions.reason]
type = "nominal"
labels = ["animals", "children"]
when = { decision = "exclude" }
"""
CODED = "item,rater,decision,reason\np1,ann,1,\np2,ann,2.0,1\np3,ann,9,\np4,ann,include,\n"
MEANT = {"1": "include", "decision:2": "exclude", "reason:1": "children", "9": ""}
RIS = "TY  - JOUR\nTI  - Coffee and pulse\nER  - \n"


@pytest.fixture
def coded(ledger, write):
    adopt(ledger, SCREENING + REASONS)
    return write("coded.csv", CODED)


def test_values_are_read_as_what_they_are_said_to_mean(ledger, coded, cli):
    with pytest.raises(InvalidInput, match="Say what a value means") as refusal:
        ledger.import_files(coded, rubric="screening")
    unknown = {(u.dimension, u.value, n) for u, n in refusal.value.report.unknown_values}
    assert unknown == {("decision", v, 1) for v in ("1", "2.0", "9")} | {("reason", "1", 1)}

    report = ledger.import_files(coded, rubric="screening", values=MEANT)
    assert (report.ratings.recorded, report.files[0].blank) == (3, 1)
    assert {e.item: e.data["scores"] for e in ledger.log() if "scores" in e.data} == {
        "p1": {"decision": "include"},
        "p2": {"decision": "exclude", "reason": "children"},
        "p4": {"decision": "include"},
    }
    flags = [f"--value={value}={label}" for value, label in MEANT.items()]
    again = cli.json("import", coded, "--rubric=screening", *flags)
    assert again["ratings"] == {"recorded": 0, "duplicates": 3, "invalid": 0}


@pytest.mark.parametrize(
    ("values", "fault"),
    [
        ({"1": "inclde"}, "cannot make '1' mean 'inclde'"),
        ({"reason:1": "include"}, "reason is animals or children"),
        ({"1": "include", "1.0": "exclude"}, "two meanings"),
    ],
)
def test_a_meaning_that_cannot_be_refuses_the_whole_import(ledger, coded, values, fault):
    with pytest.raises(InvalidInput, match=fault):
        ledger.import_files(coded, rubric="screening", values=values, skip_invalid=True)
    assert ledger.cards() == []


@pytest.mark.parametrize(
    ("heading", "cells", "asks"),
    [
        ("Ann", ("Include", "Exclude"), True),
        ("Ann", ("yes", "no"), True),
        ("Reviewer 2", ("1", "0"), True),
        ("My vote", ("", "Y"), True),
        ("Status", ("excluded", ""), True),
        ("Included", ("Yes", "No"), True),
        ("Included", ("1", "0"), False),
        ("Reviewer 2", ("", ""), False),
        ("Open Access", ("yes", "no"), False),
        ("Hot Paper Status", ("Y", "N"), False),
        ("Cited by", ("1", "0"), False),
    ],
)
def test_papers_with_votes_are_not_taken_for_a_search_unasked(ledger, write, heading, cells, asks):
    table = write(
        "t.csv", "Title,Abstract,{}\nSalt,On salt,{}\nTea,On tea,{}\n".format(heading, *cells)
    )
    files, settled = (table, write("s.ris", RIS)), {"format": "citations"} if asks else {}
    if asks:
        with pytest.raises(InvalidInput, match=f"look like votes under '{heading}'"):
            ledger.import_files(*files)
    assert ledger.import_files(*files, **settled).items.recorded == 3
