"""Each format of search results, written here to the shapes that databases export."""

import gzip

import pytest

from tests.adapters.files.saving import delimited, workbook
from tests.support.basics import refused
from verdict_ledger import ImportRefused, InvalidInput
from verdict_ledger.adapters.files.searches import screened
from verdict_ledger.adapters.files.searches.latex import plain_text
from verdict_ledger.domain.items.content import Content
from verdict_ledger.domain.items.papers import Paper, paper_of

TITLE, ABSTRACT, DOI = "Walking in Málaga", "Up by 5% & more, at $3 or $4.", "10.5555/abc"
AUTHORS = ["Müller, A", "Roe, K"]
PAPER = Paper(TITLE, ABSTRACT, AUTHORS, "2020", "Examples", DOI, "7", "2", "11-19", "76")
RIS = f"""TY  - JOUR
TI  - {TITLE}
AB  - {ABSTRACT}
AU  - Müller, A
AU  - Roe, K
PY  - 2020
JF  - Examples
DO  - {DOI}
VL  - 7
IS  - 2
SP  - 11
EP  - 19
DB  - Scopus
C2  - 76
ID  - r1
UR  - https://example.org/record.uri?eid=2-s2.0-99&doi=x
ER  -
"""
NBIB = f"""PMID- 76
TI  - {TITLE}
AB  - {ABSTRACT}
FAU - Müller, A
FAU - Roe, K
DP  - 2020 Mar
JT  - Examples
LID - {DOI} [doi]
VI  - 7
IP  - 2
PG  - 11-19
PMC - PMC5
"""
WOS = f"""FN Clarivate Analytics Web of Science
VR 1.0
PT J
AU Müller, A
   Roe, K
TI Walking in
   Málaga
SO Examples
ID EXERCISE
AB {ABSTRACT}
PY 2020
VL 7
IS 2
BP 11
EP 19
DI {DOI}
PM 76
UT WOS:1
ER

EF
"""
BIBTEX = r"""% Exported today
@string{ex = "Exam"}
@ARTICLE{Muller2020,
  Title = {{Walking} in M{\'a}laga},
  author = "M{\"u}ller, A and Roe, K",
  abstract = {Up by 5% \& more,
    at $3 or $4.},
  keywords = {a}, keywords = {b},
  journal = ex # "ples", year = 2020, volume = {7}, number = {2}, pages = {11--19},
  doi = {10.5555/abc}, pmid = {76},
}
"""
RECORD = (
    "<record><rec-number>4</rec-number><contributors><authors><author>Müller, A</author><author>"
    "Roe, K</author></authors><secondary-authors><author>Editor, E</author></secondary-authors>"
    '</contributors><titles><title><style face="normal">Walking in </style><style face="italic">'
    "Málaga</style></title><secondary-title>Examples</secondary-title></titles><pages>11-19</pages>"
    "<volume>7</volume><number>2</number><dates><year>2020</year></dates><accession-num>76"
    "</accession-num><abstract>Up by 5% &amp; more, at $3 or $4.</abstract>"
    f"<electronic-resource-num>{DOI}</electronic-resource-num>"
    "<remote-database-provider>NLM</remote-database-provider></record>"
)
XML = f'<?xml version="1.0" encoding="UTF-8" ?><xml><records>{RECORD}</records></xml>'
ROW = [TITLE, ABSTRACT, "; ".join(AUTHORS), 2020, "Examples", DOI, 76, 7, 2]


def table(headings, *more):
    return [headings.split(","), [*ROW, *more]]


SCOPUS = table(
    "Title,Abstract,Authors,Year,Source title,DOI,PubMed ID,Volume,Issue,Page start,Page end,EID",
    *(11, 19, "2-s2.0-99"),
)
COVIDENCE = table(
    "Title,Abstract,Authors,Published Year,Journal,DOI,PMID,Volume,Issue,Pages,Covidence #",
    *("11-19", "#11"),
)
WOS_ROWS = table("TI,AB,AU,PY,SO,DI,PM,VL,IS,BP,EP,ID,UT", 11, 19, "EXERCISE", "WOS:1")
FILES = {
    "a.ris": (RIS, ["r1", "2-s2.0-99"]),
    "range.ris": (RIS.replace("11\nEP  - 19", "11\u201019"), ["r1", "2-s2.0-99"]),
    "dashes.ris": (RIS.replace("  -", "  –"), ["r1", "2-s2.0-99"]),
    "a.nbib": (NBIB, ["PMC5"]),
    "dashes.nbib": (NBIB.replace("- ", "— "), ["PMC5"]),
    "savedrecs.txt": (WOS.encode("utf-8-sig"), ["WOS:1"]),
    "pasted.txt": (WOS.replace(" ", "\xa0"), ["WOS:1"]),
    "tabs.txt": (delimited(WOS_ROWS, "\t", "\r\n", "utf-16"), ["WOS:1"]),
    "a.bib": (BIBTEX, ["Muller2020"]),
    "bib.txt": (BIBTEX.replace("\n", "\r"), ["Muller2020"]),
    "a.xml": (XML, ["4"]),
    "resaved.xml": (("\n" + XML).encode("utf-16"), ["4"]),
    "a.xml.gz": (gzip.compress(XML.encode()), ["4"]),
    "scopus.xlsx": (workbook(SCOPUS), ["2-s2.0-99"]),
    "covidence.csv": (delimited(COVIDENCE), ["#11", "11"]),
}


def papers(ledger):
    return [paper_of(Content(text=card.text, details=card.details)) for card in ledger.cards()]


@pytest.fixture
def citations(monkeypatch):
    """The records that the readers hand over."""
    seen, read_search = [], screened.read_search

    def watched(source, entries, *rest):
        seen.extend(entries := list(entries))
        return read_search(source, entries, *rest)

    monkeypatch.setattr(screened, "read_search", watched)
    return seen


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_whole_citation_once(name, ledger, write, citations):
    data, other_ids = FILES[name]
    ledger.import_files(path := write(name, data))
    assert papers(ledger) == [PAPER] and ledger.cards()[0].item == DOI
    assert [list(each.other_ids) for each in citations] == [other_ids]
    position = ledger.position()
    ledger.import_files(path)
    assert ledger.position() == position


def test_pubmeds_table_has_no_abstracts(ledger, write):
    header = "PMID,Title,Authors,Citation,First Author,Journal/Book,Publication Year,DOI"
    cited = "Ex. 2020 Mar 1;7(2):11-19. doi: 10.5555/abc."
    row = [76, TITLE, "Müller A, Roe K.", cited, "Müller A", "Ex", 2020, DOI]
    report = ledger.import_files(write("a.csv", delimited([header.split(","), row])))
    assert papers(ledger) == [
        Paper(TITLE, None, ["Müller A", "Roe K"], "2020", "Ex", DOI, "7", "2", "11-19", "76")
    ]
    assert "no column of abstracts" in str(report.files[0].notes)


def test_web_of_sciences_tabs_enclose_nothing(ledger, write):
    rows = 'PT\tAU\tTI\tAB\tPY\r\nJ\tRoe, K\t"Slow" walking\tIt is "good.\t2020\t\r\n'
    ledger.import_files(write("savedrecs.txt", rows))
    assert papers(ledger) == [Paper('"Slow" walking', 'It is "good.', ["Roe, K"], "2020")]


def test_pages_that_became_a_date_give_way_to_the_article_number(ledger, write):
    ledger.import_files(write("a.csv", "title,abstract,pages,Art. No.\nOne,,01-Sep,e5\n"))
    assert papers(ledger) == [Paper("One", pages="e5")]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", WOS.rstrip() + "\ufeff" + WOS.replace("laga", "laga again").replace("76", "77")),
        ("a.bib", "@misc{k, title={One}} @misc{k, title={Two}}\n".replace(" @", "\t@")),
        ("a.xml", XML.replace(RECORD, RECORD + "<record><abstract>Two</abstract></record>")),
        ("a.ris", RIS + "C1  - Database: Ex\n\nSearch:\n1 a (2)\n" + "TY  - GEN\nT1  - B\nER  -\n"),
    ],
)
def test_records_that_share_a_line_or_a_key_or_have_headings_between(name, text, ledger, write):
    assert ledger.import_files(write(name, text)).records == 2


BIB_AFTER = "@misc{z,\n title = {Whole}\n}\n"


@pytest.mark.parametrize(
    ("name", "text", "place", "cause"),
    [
        ("a.txt", WOS.replace("ER\n", ""), "line 3", "no ER line"),
        ("a.txt", WOS.replace("PT J\n", ""), "line 3", "no PT line"),
        ("a.txt", WOS.replace("ER\n", "TI Another\nER\n"), "line 3", "run together"),
        ("a.bib", "\n@misc{a,\n title = {Cut\n" + BIB_AFTER, "line 2", "cut short"),
        ("a.bib", "@misc{a,\n title = {A}\n year = {2020}\n}\n", "line 1", "lacks a comma"),
        ("a.bib", "@misc{a,\n title = {A},\n year = 2020\n note = 1}\n", "line 1", "lacks a comma"),
        ("a.bib", "@misc{a,\n title = {A}},\n abstract = {B}\n}\n", "line 2", "in no entry"),
        ("a.bib", BIB_AFTER + "misc{a,\n title = {A}\n}\n", "line 4", "in no entry"),
        ("a.xml", XML.replace("<records>", "<records>\n")[:-40], "line 2, char", "cut short"),
        ("a.xml", XML.replace(RECORD, f"{RECORD}\n<record/>"), "line 2, record 2", "no title"),
    ],
    ids=lambda value: value[:14],
)
def test_a_damaged_record_is_named_by_its_line(name, text, place, cause, ledger, write):
    with pytest.raises(ImportRefused) as caught:
        ledger.import_files(write(name, text))
    [problem] = caught.value.report.problems
    assert problem.place.startswith(place) and cause in problem.message


def test_a_tag_that_lost_its_dash_is_reported(ledger, write):
    report = ledger.import_files(write("a.ris", RIS.replace("TI  - ", "TI    ")))
    assert "damaged tag" in str(report.files[0].notes)


@pytest.mark.parametrize("cells", ['"2,020",76', "2020,1.2E+07", "2020,12.345.678"])
def test_a_number_that_a_spreadsheet_respelt_is_reported(cells, ledger, write):
    report = ledger.import_files(write("a.csv", f"title,abstract,year,pmid\nOne,x,{cells}\n"))
    assert "not in plain digits: 1, the first at row 2" in str(report.files[0].notes)


def test_xml_entities_are_not_expanded(ledger, write):
    with refused(InvalidInput, "defines XML entities"):
        ledger.import_files(write("a.xml", '<!DOCTYPE x [<!ENTITY a "b">]><xml><records>&a;'))


@pytest.mark.parametrize(
    ("latex", "text"),
    [
        (
            r"Fran\c{c}ois {\O}ster \v Simon Mart\'{\i}n Stra{\ss}e",
            "François Øster Šimon Martín Straße",
        ),
        (r"\textit{E. coli} and {DNA}, $\beta$-cells", "E. coli and DNA, β-cells"),
        (r"p {\textless} 0.05, $n>3$, ~50 of 10\%", "p < 0.05, n>3, ~50 of 10%"),
        (r"US$5 if p<0.1, or US$6", "US$5 if p<0.1, or US$6"),
        (r"J.~Doe in C:\unknown, \frac", r"J. Doe in C:\unknown, \frac"),
    ],
)
def test_latex_becomes_text_and_loses_none(latex, text):
    assert plain_text(latex) == text


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (
            "@misc{z,\n title = {Oats}, see this\n abstract = {Lost}\n}\n",
            "line 1: There is stray text",
        ),
        ("@misc{z, title = {Oats}, see this Abstract = {Lost}}", "line 1: There is stray text"),
        ("title,abstract,year\nOats,Words,2020\nTotal,,2020\n", "row 3: 'Total' is no paper"),
    ],
)
def test_what_is_no_part_of_a_record_is_named(text, cause, ledger, write):
    with pytest.raises(ImportRefused, match=cause):
        ledger.import_files(write("search.txt", text))


def test_a_bibtex_field_may_have_spaces_in_its_name(ledger, write):
    ledger.import_files(write("a.bib", "@misc{z, Early Access Date = {2020}, title = {Oats}}"))
    assert ledger.cards()[0].paper.title == "Oats"


def test_no_break_spaces_still_divide_bibtexs_authors(ledger, write):
    ledger.import_files(write("a.bib", "@misc{z, title={Oats}, author={Doe, J\xa0and\xa0Roe, K}}"))
    assert ledger.cards()[0].paper.authors == ["Doe, J", "Roe, K"]
