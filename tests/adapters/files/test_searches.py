"""Search results, written here to the shapes that databases export."""

import random

import pytest

from tests.adapters.files.saving import delimited, workbook
from tests.support.basics import refused
from verdict_ledger import ImportRefused, InvalidInput, Submit
from verdict_ledger.adapters.files import source
from verdict_ledger.domain.items.content import Content
from verdict_ledger.domain.items.papers import Paper, paper_of

RIS = """TY  - JOUR
T1  - Walking in Málaga
AU  - Müller, A
AU  - Synthetic Group
PY  - 2020/03/01/
JF  - Examples
DO  - https://doi.org/10.5555/ABC
UR  - https://pubmed.ncbi.nlm.nih.gov/76
N2  - Tumours were
ER-positive in most.
ER  -

TY  - JOUR
DB  - PubMed
TI  - A letter
AN  - 77
ER  -
"""
NBIB = """
PMID- 76
DP  - 2020 Mar 1
TI  - Walking in
      Málaga
LID - S0000 [pii]
LID - 10.5555/abc [doi]
AB  - Tumours were ER-positive
      in most.
FAU - Müller, A
AU  - Müller A
FAU - Synthetic Group
JT  - Examples
SO  - Examples. 2020

PMID- 77
TI  - A letter
SO  - Examples
"""
ROWS = [
    ["Title", "Abstract", "Authors", "Year", "Source title", "DOI", "PubMed ID"],
    [
        *("Walking in Málaga", "Tumours were ER-positive in most.", "Müller, A; Synthetic Group"),
        *(2020, "Examples", "doi:10.5555/Abc", 76),
    ],
    ["A letter", "", "", "", "", "", 77],
]
PAPERS = {
    "10.5555/abc": Paper(
        "Walking in Málaga",
        "Tumours were ER-positive in most.",
        ["Müller, A", "Synthetic Group"],
        "2020",
        "Examples",
        "10.5555/abc",
        pmid="76",
    ),
    "pmid-77": Paper("A letter", pmid="77"),
}
SAVED = {
    "a.ris": RIS,
    "ris.txt": RIS.replace("\n", "\r\n").encode("utf-16"),
    "ris.csv": RIS.replace("\n", "\r").encode("cp1252"),
    "numbered.ris": ("1.\n" + RIS.replace("\n\n", "\n\n2.\n")).encode("utf-8-sig"),
    "one space.ris": RIS.replace("  - ", " - ").replace("ER  -", "ER -"),
    "a.nbib": NBIB,
    "nbib.ris": NBIB.replace("\n", "\r\n").encode("utf-8-sig"),
    "a.csv": delimited(ROWS, ";"),
    "a.xlsx": workbook(ROWS),
}


def record(title, doi="10.5555/one", **more):
    tags = {"TY": "JOUR", "TI": title, "DO": doi} | more | {"ER": ""}
    return "".join(f"{tag}  - {value}\n" for tag, value in tags.items())


def papers(ledger):
    return {c.item: paper_of(Content(text=c.text, details=c.details)) for c in ledger.cards()}


def found(ledger):
    """The file of each record that the flow counts."""
    return sorted(e.data["file"] for e in ledger.log() if e.type == "item.found.v1")


def counts(report):
    return [(file.records, file.new_items, file.duplicates) for file in report.files]


@pytest.mark.parametrize("name", SAVED)
def test_every_form_gives_the_same_papers(name, ledger, write):
    assert counts(ledger.import_files(write(name, SAVED[name]))) == [(2, 2, 0)]
    assert papers(ledger) == PAPERS


def test_duplicates_count_once_for_each_search(ledger, write, cli):
    files = write("a.ris", RIS + record("A LETTER.", "", DB="PubMed", AN=77)), write("b.nbib", NBIB)
    expected = [(3, 2, 1), (2, 0, 2)]
    assert counts(ledger.import_files(*files, dry_run=True)) == expected
    assert counts(ledger.import_files(*files)) == expected
    assert found(ledger) == ["a.ris"] * 3 + ["b.nbib"] * 2
    position = ledger.position()
    printed = cli.run("import", write("copy.txt", NBIB.encode("utf-16")), files[0]).out
    assert "3 records: 0 new items and 3 duplicates" in printed and "before, as b.nbib" in printed
    assert (ledger.position(), papers(ledger)) == (position, PAPERS)


def test_an_id_column_wins_and_a_digest_is_the_last_resort(ledger, write):
    table = "id,title,abstract,doi,authors,year\n007,One,,10.5555/x,,\n"
    table += ",Café talk among nurses,,,Roe AB,2001\n"
    again = record("CAFE <i>talk</i> among nurses.", "", AU="Roe, Ann", PY=2001)
    later = record("Café talk among nurses", "", AU="Roe, Ann", PY=2002)
    report = ledger.import_files(write("a.csv", table), write("b.ris", again + later))
    assert counts(report) == [(2, 2, 0), (2, 1, 1)]
    assert sorted(item[:6] for item in papers(ledger)) == ["007", "paper-", "paper-"]


def test_any_searches_keep_one_item_for_each_doi_and_title(ledger, write):
    chance, given = random.Random(1), []
    for n in range(5):
        pairs = [
            (f"Talk {chance.randrange(4)}", f"10.5555/{chance.randrange(3)}") for _ in range(6)
        ]
        path = write(f"{n}.ris", "".join(record(*pair, DB=n) for pair in pairs))
        new = len({*pairs} - {*given})
        assert counts(ledger.import_files(path)) == [(6, new, 6 - new)]
        assert counts(ledger.import_files(path)) == [(6, 0, 6)]
        given += pairs
    held = papers(ledger)
    assert sorted((paper.title, paper.doi) for paper in held.values()) == sorted({*given})
    assert all(item.partition("~")[0] == paper.doi for item, paper in held.items())
    assert len(found(ledger)) == 30


DAMAGED = {
    "no start": (RIS.replace("TY  - JOUR\nDB", "DB"), "line 13: .*no TY"),
    "no end": (RIS.replace("ER  -\n\n", "\n"), "line 1: .*no ER"),
    "cut short": (RIS[:-9], "line 13: .*no ER"),
    "cut and joined": (RIS[: RIS.index("were")] + record("Two") + RIS, "line 1: Two records"),
    "run together": (record("A")[:-7] + record("B")[11:] + RIS, "line 1: Two records"),
    "no title": (RIS.replace("TI  - A letter\n", ""), "line 13: .*no title"),
    "no PMID": (NBIB.replace("PMID- 77\n", ""), "line 16: .*PMID"),
    "NBIB cut short": (NBIB[:-18], "line 16: .*cut short"),
    "NBIB after RIS": (RIS + NBIB, "line 20: .*no TY"),
    "RIS after NBIB": (NBIB[:-15] + RIS.replace("TI  ", "T1  "), "line 16: .*into RIS"),
    "a long row": ("title,abstract\nA,b\nC,d,e\n", "row 3: it has 3 cells"),
}


@pytest.mark.parametrize("name", DAMAGED)
def test_a_damaged_record_is_named(name, ledger, write):
    text, words = DAMAGED[name]
    with pytest.raises(ImportRefused, match=f"s.txt.* {words}"):
        ledger.import_files(write("s.txt", text))
    assert ledger.position() == 0


def test_an_empty_export_is_called_empty(ledger, write):
    with refused(InvalidInput, "s.ris: it is empty"):
        ledger.import_files(write("s.ris", "\n"))


def test_lines_that_were_not_read_are_counted(ledger, write):
    text = RIS.replace("AN  -", "TI  - Une lettre\nAN  -") + "@article{x,\ntitle={Lost}}\n"
    notes = ledger.import_files(write("s.ris", text)).files[0].notes
    assert "Lines between records, such as a database's headings: 2, the first at line 19." in notes
    assert "Records whose second title was not read: 1, the first at line 13." in notes


def test_a_mended_or_grown_file_counts_only_its_new_records(ledger, write):
    report = ledger.import_files(write("s.ris", RIS[:-9]), skip_invalid=True)
    assert (counts(report), report.items.invalid) == ([(1, 1, 0)], 1)
    for text, records in (RIS, 2), (RIS, 2), (record("More") + RIS, 3), (RIS, 3):
        ledger.import_files(write("s.ris", text))
        assert len(found(ledger)) == records
    # Another database's export may have the same name.
    report = ledger.import_files(write("s.ris", record("More", DB="Other")))
    assert len(found(ledger)) == 4 and "search of its own" in report.files[0].notes[0]


@pytest.mark.parametrize("what", ["items", "abstract", "authors", "rewritten"])
def test_an_erased_paper_does_not_come_back(what, ledger, write):
    text = "".join(record(f"Talk {n}", AB="Private words", AU="Hidden, A") for n in "AB")
    ledger.import_files(write("s.ris", text))
    ids = sorted(papers(ledger))
    if what in ("items", "rewritten"):
        for item in ids:
            ledger.erase(item, reason="Asked to")
    else:
        ledger.erase(matching={"abstract": "Private", "authors": "Hidden"}[what], reason="Asked to")
    if what == "rewritten":
        content = Paper("Withheld").as_content()
        ledger.record([Submit(rubric="screening", item=ids[0], content=content)])
    other = write("other.ris", text.replace("JOUR", "CONF"))
    assert counts(ledger.import_files(write("s.ris", text), other)) == [(2, 0, 2)] * 2
    assert sorted(papers(ledger)) == ids
    assert ("Hidden" if what == "authors" else "Private") not in str(ledger.log())


def test_a_table_of_papers_with_scores_needs_its_rater(ledger, write):
    path = write("t.csv", "id,title,abstract,decision\n1,A,b,include\n")
    with refused(InvalidInput, "no rater column.*--format citations"):
        ledger.import_files(path)
    assert counts(ledger.import_files(path, format="citations")) == [(1, 1, 0)]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_a_large_file_whose_first_accent_comes_late(encoding, write, monkeypatch):
    monkeypatch.setattr(source, "_PART", 256)
    text = record("Plain") * 20 + RIS
    assert "".join(source.Source(write("s.ris", text.encode(encoding))).lines()) == text


def test_columns_that_earlier_releases_ignored_are_kept_and_change_no_id(new_ledger, write):
    rows = [
        ["Title", "Abstract", "Author Names", "Medline PMID"],
        ["Oats", "", "Doe J., Roe K.", 7],
    ]
    now, before = new_ledger(), new_ledger()
    now.import_files(write("embase.csv", delimited(rows)))
    before.import_files(write("embase.csv", delimited([row[:2] for row in rows])))
    [(item, paper)] = papers(now).items()
    assert (paper.authors, paper.pmid, [item]) == (["Doe J.", "Roe K"], "7", [*papers(before)])
