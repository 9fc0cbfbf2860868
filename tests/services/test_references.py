"""`export --format references`. `tests/support/prisma.py` says what was done."""

import csv
import io

import pytest
import rispy
from openpyxl import load_workbook

from tests.support.basics import SCREENING, adopt, refused
from tests.support.prisma import decide, first_version, import_search, paper
from tests.support.random_review import FIRST, FULL
from verdict_ledger import InvalidInput, Submit
from verdict_ledger.adapters.files.rubrics import template_text
from verdict_ledger.domain.items.papers import Paper

WHOLE = Paper(
    "Sleep after rowing", "It helped.", ["Ng, A.", "de Vries, B."], "2020", "Sleep",
    "10.5555/whole", "12", "3", "101-109", "12345",
)  # fmt: skip


@pytest.fixture
def review(ledger, tmp_path):
    first_version(ledger, tmp_path)
    return ledger


def exported(ledger, file_type, **options):
    ledger.export("references", file := io.BytesIO(), file_type=file_type, **options)
    return file.getvalue().decode("utf-8-sig")


def rows(ledger, **options):
    table = [*csv.DictReader(io.StringIO(exported(ledger, "csv", **options), newline=""))]
    assert len({row["item"] for row in table}) == len(table)
    return {row["item"]: row for row in table}


def add(ledger, item, citation):
    ledger.record([Submit(rubric=FIRST, item=item, content=citation.as_content())])


def test_each_paper_is_listed_once_at_its_last_stage(review):
    review.submit("c1", rubric="evidence", text="A claim")
    table = rows(review)
    assert table.keys() == {paper(n) for n in range(20)}
    keys = ("stage", "status", "reason", "study")
    assert [[table[paper(n)][key] for key in keys] for n in (0, 4, 7, 8)] == [
        [FULL, "approved", "", "WALK"],
        [FULL, "rejected", "wrong design", ""],
        [FULL, "not retrieved", "", ""],
        [FIRST, "rejected", "", ""],
    ]
    assert table[paper(1)]["title"] == "Swimming and memory in cohort 1"
    assert [*rows(review, status="not retrieved")] == [paper(7)]
    assert [*rows(review, status="rejected", rubric=FULL)] == [*map(paper, (4, 5, 6))]


def test_only_the_last_stage_includes_a_paper(review, cli, tmp_path):
    import_search(review, tmp_path / "more.ris", [40, 41])
    decide(review, FIRST, [40], "include")
    review.advance(FULL)
    decide(review, FIRST, [41], "include")
    cli.run("export", "--format=references", "--status=approved", "-o", tmp_path / "in.ris")
    assert [record["doi"] for record in rispy.load(tmp_path / "in.ris")] == [*map(paper, range(4))]
    waiting = rows(review, status="pending")
    assert {item: row["stage"] for item, row in waiting.items()} == {
        paper(40): FULL,
        paper(41): FIRST,
    }
    assert len(rows(review, status="approved", rubric=FIRST)) == 10


def test_tags_and_the_past_choose_papers(review):
    before = review.position()
    review.tag(paper(2), {"arm": "a"}, rubric=FIRST)
    decide(review, FULL, [2], "exclude", "wrong design")
    assert [row["stage"] for row in rows(review, where={"arm": "a"}).values()] == [FULL]
    assert [*rows(review, where={"study": "WALK"})] == [paper(0), paper(1)]
    assert [len(rows(review, status="approved", as_of=at)) for at in (before, None)] == [4, 3]


def test_the_ris_imports_again_as_the_same_papers(review, new_ledger, tmp_path):
    add(review, WHOLE.doi, WHOLE)
    review.export("references", tmp_path / "all.ris")
    adopt(copy := new_ledger(), SCREENING)
    copy.import_files(tmp_path / "all.ris", rubric=FIRST)
    decisions = dict.fromkeys(("stage", "status", "reason", "study"))
    [record] = [r for r in rispy.load(tmp_path / "all.ris") if r["id"] == WHOLE.doi]
    assert [record[key] for key in ("volume", "number", "start_page", "end_page")] == [
        *("12", "3", "101", "109")
    ]
    there, here = ({i: row | decisions for i, row in rows(x).items()} for x in (copy, review))
    assert there == here
    assert here[WHOLE.doi]["authors"] == "Ng, A.; de Vries, B."
    assert here[WHOLE.doi]["pmid"] == "12345"


def test_an_item_with_no_citation_still_has_its_row(ledger, new_ledger, tmp_path):
    adopt(ledger, template_text(FIRST))
    (tmp_path / "v.csv").write_text("item,rater,decision\nbare,ann,include\n")
    ledger.import_files(tmp_path / "v.csv", rubric=FIRST)
    first_version(ledger, tmp_path)
    before = ledger.position()
    ledger.submit("plain", rubric=FIRST, text="A title\nAnd the rest")
    ledger.erase(paper(0), rubric=FULL, reason="Asked to")
    table = rows(ledger)
    assert [table[item]["title"] for item in ("bare", "plain", paper(0))] == ["", "A title", ""]
    for as_of in (None, before):
        assert "cohort 0" not in exported(ledger, "ris", as_of=as_of)
    ledger.export("references", tmp_path / "all.ris")
    adopt(copy := new_ledger(), SCREENING)
    copy.import_files(tmp_path / "all.ris", rubric=FIRST)
    assert len(rows(copy)) == 22


def test_text_stays_text(ledger, tmp_path):
    adopt(ledger, SCREENING)
    forged = "\nER  - \r\nTY  - JOUR\u2028TI  - Another"
    add(ledger, "p", Paper("=1+1", f"Words{forged}", [f"@Ng{forged}"], journal=forged))
    text = exported(ledger, "ris")
    tags = [line[:2] for line in text.splitlines() if line]
    assert sorted(tags) == ["AB", "AU", "ER", "ID", "N1", "N1", "T2", "TI", "TY"]
    assert rows(ledger)["p"]["title"] == "'=1+1" and rows(ledger)["p"]["authors"][:2] == "'@"
    ledger.export("references", tmp_path / "p.xlsx")
    cell = load_workbook(tmp_path / "p.xlsx").active["B2"]
    assert (cell.value, cell.data_type) == ("=1+1", "s")


def test_ris_and_status_are_only_for_references(ledger, tmp_path):
    with refused(InvalidInput, "cards can be written as csv"):
        ledger.export("cards", tmp_path / "cards.ris")
    with refused(InvalidInput, "Only references are chosen by status"):
        ledger.export("cards", tmp_path / "cards.csv", status="approved")
