"""Reference files that stand for real exports, each with the reading that is right."""

import zipfile

import pytest

from tests.support.basics import SHARED, needs_shared, refused
from verdict_ledger import InvalidInput

pytestmark = needs_shared
SEARCHES, TOOLS = SHARED / "cases/searches", SHARED / "cases/tools"


@pytest.mark.parametrize(
    ("name", "options", "papers", "votes"),
    [
        ("rayyan.ris", {}, 3, 6),
        ("rayyan-doubled-quotes.csv", {}, 3, 6),
        ("asreview.ris", {"rater": "ana"}, 3, 2),
        ("asreview.ris", {}, 3, 0),
        ("covidence.csv", {}, 3, 0),
        ("web-of-science.txt", {}, 2, 0),
        ("search.bib", {}, 2, 0),
        ("endnote.xml", {}, 2, 0),
        ("ovid-stray-tag.ris", {}, 2, 0),
        ("en-dash.ris", {}, 2, 0),
    ],
)
def test_papers_and_votes(name, options, papers, votes, ledger):
    report = ledger.import_files(SEARCHES / name, **options)
    assert (report.records, report.ratings.recorded) == (papers, votes)
    titles = sorted(card.details["title"] for card in ledger.cards())
    assert len(titles) == papers and titles[-1].startswith("Walking and blood pressure")
    position = ledger.position()
    ledger.import_files(SEARCHES / name, **options)
    assert ledger.position() == position


def test_rayyans_archive_gives_each_vote_once(ledger, tmp_path):
    with zipfile.ZipFile(path := tmp_path / "export.zip", "w") as archive:
        for name in ("rayyan.ris", "rayyan-log.csv"):
            archive.write(SEARCHES / name, name)
    report = ledger.import_files(path)
    assert (report.records, report.ratings.recorded) == (3, 6)
    assert [len(card.ratings) for card in ledger.cards()] == [2, 2, 2]


def test_covidences_votes_find_its_papers(ledger):
    ledger.import_files(SEARCHES / "covidence.csv")
    votes, columns = SEARCHES / "covidence-votes.csv", {"item": "Covidence #"}
    ledger.import_files(votes, rubric="screening", rater="ana", columns=columns)
    assert [len(card.ratings) for card in ledger.cards()] == [1, 1, 1]


def test_label_studio_with_a_file_for_each_rater(cli):
    files = [TOOLS / f"label-studio-{name}.json" for name in ("ana", "ben")]
    cli.run("import", *files, "--rubric", TOOLS / "label-studio-ok.toml", "--rater-from-file")
    printed = cli.run("agreement", "--rubric", "ok").out
    assert "label-studio-ana" in printed and "label-studio-ben" in printed and "0.50" in printed


def test_deepeval_is_named(ledger):
    with refused(InvalidInput, "a test run of DeepEval"):
        ledger.import_files(TOOLS / "deepeval.json")


def test_a_full_stop_in_a_name_is_queried(ledger):
    ledger.import_files(SEARCHES / "search.bib")
    report = ledger.import_files(SHARED / "cases/files/rater-period.csv", rubric="screening")
    assert "Is 'ana.' the same rater as 'ana'?" in report.files[0].notes[-1]
