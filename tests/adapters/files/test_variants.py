"""However a file was saved, it gives what the clean one gives."""

import csv
import json
import re
from datetime import UTC, datetime

import pytest

from tests.adapters.files.saving import changed, delimited, json_lines, objects, workbook
from tests.support.basics import SCREENING, STRONG, adopt, refused
from tests.support.model_server import evaluation
from verdict_ledger import InvalidInput
from verdict_ledger.adapters.files.rubrics import read_rubric
from verdict_ledger.domain.rubrics.parsing import parse_rubric

RUBRIC = """name = "r"
[dimensions]
grade = {type = "ordinal", labels = [1, 2, 3, 4]}
share = {type = "number", min = 0, max = 1}
sound = {type = "boolean"}
"""
ROWS = [
    ["item", "rater", "grade", "share", "sound", "rated_at", "note"],
    ["007", "Zoé", 4, 0.25, True, "2026-03-04 14:30", 'Said "yes", twice;\nthen no'],
    ["7", "Zoé", 1, 0, False, "2026-03-24 09:00", "Café"],
    ["7", "b", 2, 1, False, "2026-03-25 09:00", ""],
]
EXPECTED = [
    (item, rater, {"grade": g, "share": s, "sound": b}, datetime.fromisoformat(f"{t}Z"), n or None)
    for item, rater, g, s, b, t, n in ROWS[1:]
]


def dated(form):
    return changed(ROWS, rated_at=lambda cell: form(datetime.fromisoformat(cell)))


def shown_as_007(book):
    book.active["A2"].value, book.active["A2"].number_format = 7, "000"


TITLED = [["Ratings, March"], [], *ROWS[:2], [""] * 7, *ROWS[2:], []]
SHOUTED = [[f" {name.upper().replace('_', ' ')} " for name in ROWS[0]], *ROWS[1:]]
TALL = [["item", "rater", "rated_at", "note", "dimension", "value"]] + [
    [*row[:2], *row[5:], ROWS[0][n].title(), row[n]] for n in (2, 3, 4) for row in ROWS[1:]
]
NESTED = [
    {k: v for k, v in o.items() if k not in ROWS[0][2:5]} | {"scores": e[2]}
    for o, e in zip(objects(ROWS), EXPECTED, strict=True)
]
TABLES = {
    "clean.csv": delimited(ROWS),
    "semicolons and decimal commas.csv": delimited(
        changed(ROWS, share=lambda n: str(n).replace(".", ",")), ";"
    ),
    "tabs.tsv": delimited(ROWS, "\t"),
    "bars.txt": delimited(ROWS, "|"),
    "sep line.csv": b"sep=;\r\n" + delimited(ROWS, ";"),
    "all quoted.csv": delimited(ROWS, quoting=csv.QUOTE_ALL),
    "bom and crlf.csv": delimited(ROWS, encoding="utf-8-sig").replace(b"\n", b"\r\n"),
    "cr.csv": delimited(ROWS).replace(b"\n", b"\r"),
    "utf-16.txt": delimited(ROWS, "\t", encoding="utf-16"),
    "windows.csv": delimited(ROWS, encoding="cp1252"),
    "title and empty rows.csv": delimited(TITLED),
    "case and spaces.csv": delimited(
        changed(SHOUTED, **{" ITEM ": " {}\xa0".format, " GRADE ": " {} ".format})
    ),
    "floats.csv": delimited(changed(ROWS, grade=float)),
    "yes and no.csv": delimited(changed(ROWS, sound=["No", "YES"].__getitem__)),
    "day first.csv": delimited(dated("{:%d.%m.%Y %H:%M}".format)),
    "month first.csv": delimited(dated("{:%m/%d/%y %I:%M %p}".format)),
    "day serials.csv": delimited(
        dated(lambda t: 25569 + t.replace(tzinfo=UTC).timestamp() / 86400)
    ),
    "row per dimension.csv": delimited(TALL),
    "clean.xlsx": workbook(dated(lambda t: t)),
    "title and empty rows.xlsx": workbook([[None, *row] for row in TITLED]),
    "formatted id.xlsx": workbook(ROWS, change=shown_as_007),
    "notes sheet first.xlsx": workbook(Notes=[["Read me"]], Data=ROWS, Empty=[]),
    "workbook misnamed.csv": workbook(ROWS),
    "clean.jsonl": json_lines(ROWS),
    "keys in two cases.jsonl": json_lines(ROWS).replace(b"grade", b"Grade", 1),
    "bom and blank lines.json": b"\xef\xbb\xbf" + json_lines(ROWS, "\r\n\r\n"),
    "nested scores.json": json.dumps(NESTED, indent=1),
}


@pytest.mark.parametrize("name", TABLES)
def test_a_ratings_table(name, ledger, write):
    adopt(ledger, RUBRIC)
    ledger.import_files(write(name, TABLES[name]), rubric="r")
    rated = [entry for entry in ledger.log() if entry.type == "rating.scored.v1"]
    assert [
        (e.item, e.data["rater"], e.data["scores"], e.occurred_at, e.data["note"]) for e in rated
    ] == EXPECTED
    assert (
        ledger.import_files(write("again.csv", TABLES["clean.csv"]), rubric="r").ratings.duplicates
        == 3
    )


WIDE = [
    ["title", "first", "second"],
    ["A", "include", "include"],
    ["B", "exclude", None],
    ["C", "include", "exclude"],
]
SIDES = {"rubric": "screening", "wide": {"r1": "first", "r2": "second"}}


@pytest.mark.parametrize(
    ("content", "first_row"),
    [
        (workbook(WIDE), 2),
        (workbook([["Screening"], [], *WIDE, [None] * 3]), 4),
        (
            workbook(
                Key=[["first", "Our first reviewer"]],
                Votes=changed(WIDE, first=" {} ".format, second=lambda c: c and c.upper()),
            ),
            2,
        ),
        (delimited(WIDE, ";"), 2),
    ],
    ids=["clean", "title", "sheets, case and spaces", "csv"],
)
def test_a_wide_workbook(content, first_row, ledger, write):
    adopt(ledger, SCREENING)
    report = ledger.import_files(write("votes.xlsx", content), **SIDES)
    assert (report.ratings.recorded, report.files[0].ignored_columns) == (5, ["title"])
    assert [(card.item, card.status) for card in ledger.cards()] == [
        (f"votes-{row}", status)
        for row, status in enumerate(["approved", "rejected", "disputed"], first_row)
    ]


def test_row_numbers_as_ids_allow_growth_and_refuse_change(ledger, write):
    adopt(ledger, SCREENING)

    def take(rows, save=workbook, **options):
        return ledger.import_files(write("votes.x", save(rows)), **SIDES | options).ratings.recorded

    assert (
        take(changed(WIDE, first=lambda c: c.replace("exclude", "exlcude")), skip_invalid=True) == 4
    )
    assert [take(WIDE), take(WIDE, delimited), take([*WIDE, ["D", "include", "include"]])] == [
        1,
        0,
        2,
    ]
    grown, before = [*WIDE, ["D", "include", "include"]], ledger.position()
    for rows in (
        [WIDE[0], *grown[:0:-1]],
        [WIDE[0], ["Z", "include", "include"], *grown[1:]],
        WIDE,
        [[], *grown],
    ):
        with pytest.raises(InvalidInput, match=r"row [235] has changed"):
            take(rows)
    assert ledger.position() == before
    third = [[*row, "third" if row is WIDE[0] else "include"] for row in grown]
    assert [take(third, wide={"r3": "third"}), take(WIDE, id_prefix="other")] == [4, 5]


def test_wide_with_dimensions_and_a_file_for_each_rater(ledger, write, cli):
    adopt(ledger, RUBRIC)
    path = write("w.csv", "id,a1,a2,b1\nx,4,yes,3\n")
    sides = ["--wide=a:grade=a1", "--wide=a:sound=a2", "--wide=b:Grade=b1"]
    cli.run("import", path, "--rubric=r", "--column=item=id", *sides)
    cli.run(
        "import",
        *(write(f"{n}.csv", "item,grade\nx,1") for n in "cd"),
        "--rubric=r",
        "--rater-from-file",
    )
    scores = {rating.rater: rating.scores for rating in ledger.card("x").ratings}
    assert scores == {"a": {"grade": 4, "sound": True}, "b": {"grade": 3}} | {
        name: {"grade": 1} for name in "cd"
    }
    assert (
        "RATER:DIMENSION=HEADER" in cli.run("import", path, "--rubric=r", "--wide=a=a1", code=1).err
    )


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (workbook(One=ROWS, Two=ROWS), "--sheet: One, Two"),
        (workbook(ROWS)[:-200], "damaged"),
        (
            workbook(changed(ROWS, grade=lambda c: "#N/A")),
            "row 2, column grade: grade cannot be '#N/A'",
        ),
        (b"\xd0\xcf\x11\xe0" + bytes(600), "Save it as plain .xlsx"),
        (delimited(changed(ROWS, item=lambda c: "1.23457E+11")), "spreadsheet has rounded"),
        (delimited(dated("{:%m/03/%Y}".format)).replace(b"03/03", b"03/04"), "--dates day-first"),
        (delimited(ROWS).replace(b"share", b"shares"), "Did you mean 'shares'"),
        (delimited(TALL).replace(b"Grade", b"Grades"), "no dimension 'Grades'"),
        (json_lines(ROWS) + b"{\n", "line 4"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_ambiguous_or_damaged_names_its_cause(content, words, ledger, write):
    adopt(ledger, RUBRIC)
    with refused(InvalidInput, words):
        ledger.import_files(write("t.txt", content), rubric="r")
    assert ledger.cards() == []


def test_a_sheet_is_chosen_and_swallowed_rows_are_pointed_out(ledger, write):
    adopt(ledger, RUBRIC)
    path = write("t.xlsx", workbook(One=ROWS[:2], Two=ROWS))
    assert [
        ledger.import_files(path, rubric="r", sheet=s).ratings.recorded for s in ("1", "two")
    ] == [1, 2]
    stray = 'item,rater,grade,note\nx,a,1,"Odd\ny,a,2,fine\nz,a,3,about 5"\n'
    assert "look like rows" in str(
        ledger.import_files(write("s.csv", stray), rubric="r").files[0].notes
    )


TEXTS = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "windows": lambda text: text.replace("\n", "\r\n").encode("cp1252"),
    "cr": lambda text: text.replace("\n", "\r"),
    "margins": lambda text: f"\n\n  {text}  \n\n",
}
CLAIM = {"claim_id": "c", "claim_summary": "Café", "status": "approved", "evidence_quality": STRONG}
HISTORY = {
    "p": [
        {
            "timestamp": "2026-03-24",
            "review": {"Requirement(s)": [CLAIM | {"judge_timestamp": "2026-04-03"}]},
        }
    ]
}
ANSWERS = {
    "c": {"query": "Why?", "answer": "Café", "plan": ["A"], "coverage_evaluation": evaluation()}
}
DOCUMENTS = TEXTS | {
    "case": lambda text: re.sub(
        r'"(status|approved|query|plan|high|\w+_score)"', lambda m: m[0].upper(), text
    ),
    "quoted numbers": lambda text: re.sub(
        r"(: )([\d.]+)", lambda m: f': "{float(m[2])}"'.replace(".", ","), text
    ),
    "day first": lambda text: text.replace("2026-03-24", "24/03/2026").replace(
        "2026-04-03", "03/04/2026"
    ),
}


@pytest.mark.parametrize("kind", DOCUMENTS)
@pytest.mark.parametrize(
    ("document", "composite"), [(HISTORY, 3.8), (ANSWERS, 0.885)], ids=["history", "answers"]
)
def test_a_json_document(document, composite, kind, ledger, write):
    text = json.dumps(document, indent=1, ensure_ascii=False)
    ledger.import_files(write("d.json", DOCUMENTS[kind](text)))
    assert (ledger.card("c").text, ledger.card("c").composite) == ("Café", composite)
    assert ledger.import_files(write("clean.json", text)).ratings.duplicates == 1


RUBRICS = TEXTS | {
    "case": lambda text: text.replace("nominal", "Nominal ").replace('= "include"', '= "Include"'),
    "no-break spaces": lambda text: text.replace(" ", "\xa0"),
}


@pytest.mark.parametrize("kind", RUBRICS)
def test_a_rubric(kind, write):
    text = f'description = "Café"{SCREENING}'
    assert read_rubric(write("r.toml", RUBRICS[kind](text))) == parse_rubric(text)


def test_what_a_workbook_shows_and_what_it_has_not_worked_out(ledger, write):
    def two_places(book):
        book.active["A3"].number_format = "0.00"

    adopt(ledger, RUBRIC)
    rows = [["item", "rater", "grade"], [1.1, "a", 1], [1.1, "a", 2], [2, "a", "=1+2"]]
    report = ledger.import_files(write("t.xlsx", workbook(rows, change=two_places)), rubric="r")
    assert [card.item for card in ledger.cards()] == ["1.1", "1.10"]
    assert "no saved result" in str(report.files[0].notes)
