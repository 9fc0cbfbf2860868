"""Tables as forms, surveys and Google Sheets save them."""

import json
import random
from datetime import UTC, datetime

import pytest

from tests.adapters.files.saving import delimited, workbook
from tests.support.basics import SCREENING, adopt, refused
from verdict_ledger import InvalidInput
from verdict_ledger.adapters.files.reading import Options
from verdict_ledger.adapters.files.source import Source
from verdict_ledger.adapters.files.tables.grid import Grid
from verdict_ledger.cli.wording import arguments, for_terminal

RUBRIC = 'name = "marks"\n[dimensions.mark]\ntype = "ordinal"\nlabels = [1, 2, 3, 4, 5]\n'
NOTED = "item\trater\tmark\tnote\n"
PARTS = "n,model,essay,rater,mark\n1,m1,e1,a,1\n2,m2,e1,a,2\n3,m1,e2,a,3\n4,m2,e2,a,4\n"


@pytest.fixture
def take(ledger, write):
    adopt(ledger, RUBRIC)

    def take(text, **options):
        return ledger.import_files(write("marks", text), rubric="marks", **options)

    return take


def notes(report):
    return " ".join(map(for_terminal, report.files[0].notes))


def marks(ledger):
    return {c.item: [r.scores["mark"] for r in c.ratings] for c in ledger.cards()}


def times(ledger):
    stamps = (entry.occurred_at for entry in ledger.log() if entry.type.startswith("rating."))
    return [
        datetime.fromisoformat(str(stamp)).astimezone(UTC).strftime("%H:%M") for stamp in stamps
    ]


def test_a_tsv_that_quotes_nothing_keeps_its_quotation_marks(take, ledger):
    remarks = ['"Proven" goes too far', 'A 2" margin', '"Vague"']
    take(NOTED + "".join(f"e{n}\ta\t3\t{note}\n" for n, note in enumerate(remarks)))
    assert [ledger.card(f"e{n}").ratings[0].note for n in range(3)] == remarks


def test_a_tsv_that_could_be_either_names_the_option(take, ledger):
    text = NOTED + 'e1\ta\t3\t"Open\ne2\ta\t4\tA gap of 2"\n'
    with refused(InvalidInput, "--quotes text"):
        take(text)
    assert take(text, quotes="enclose", dry_run=True).ratings.recorded == 1
    assert take(text, quotes="text").ratings.recorded == 2
    assert "--quotes text" in notes(take(NOTED + 'e3\ta\t3\t"Vague"\n'))


@pytest.mark.parametrize("seed", range(5))
def test_a_quoted_tsv_is_read_as_it_was_written(seed, write):
    chance = random.Random(seed)
    cells = ("x" + "".join(chance.choices('ab" \t\n,', k=chance.randrange(6))) for _ in range(99))
    rows = [["a", "b", "c"], *([next(cells) for _ in range(3)] for _ in range(20))]
    grid = Grid(Source(write("a.tsv", delimited(rows, "\t"))), Options(separator="tab"))
    assert [row for _, row in grid.rows()] == rows


def test_rows_that_overwrite_one_another_are_named_with_what_joins_their_ids(take, ledger):
    output = notes(take(PARTS, columns={"item": "essay"}, kind="human", dry_run=True))
    assert "in 2 ratings" in output
    assert "rows 2 and 3 ('e1'); rows 4 and 5 ('e2')" in output
    assert "differ in n and model" in output
    assert "--column item=model+essay," in output
    report = take(PARTS, columns={"item": "Model + essay"}, kind="human")
    assert (notes(report), report.files[0].ignored_columns) == ("", ["n"])
    assert marks(ledger) == {"m1/e1": [1], "m2/e1": [2], "m1/e2": [3], "m2/e2": [4]}
    book = workbook(Key=[["x"]], Data=[line.split(",") for line in PARTS.split()])
    assert take(book, columns={"item": "model+essay"}, kind="human").ratings.duplicates == 4


@pytest.mark.parametrize("column", ["rated_at", "run", "text"])
def test_a_repeat_that_is_meant_is_not_named(column, take):
    text = f"item,rater,mark,{column}\ne1,a,1,2026-01-01\ne1,a,2,2026-01-02\n"
    assert "again" not in notes(take(text))


@pytest.mark.parametrize(
    ("rows", "named", "words"),
    [
        (",e1,a,1", "model+essay", "model is empty"),
        ("m/1,e,a,1\nm,1/e,a,2", "model+essay", "another row"),
        ("m,1.23E+11,a,1", "model+essay", "rounded"),
        ("m,e,a,1", "model+esay", "Did you mean 'essay'"),
        ("m,e,a,1", "model+model", "a column of its own"),
    ],
)
def test_an_id_is_joined_only_from_sound_parts(rows, named, words, take):
    with refused(InvalidInput, words):
        take("model,essay,rater,mark\n" + rows, columns={"item": named})


def test_a_heading_with_a_plus_is_one_column(take, ledger):
    take("a,b,a+b,rater,mark\n1,2,x,r,3\n", columns={"item": "a+b"})
    assert marks(ledger) == {"x": [3]}


def test_zones_from_the_command_line(take, cli, ledger, write):
    rows = ["Mon Jan 12 08:05:00 PST 2026", "2026/07/01 9:10:00 am CDT", "2026-08-01 09:20"]
    text = "item,rater,mark,rated_at\n" + "".join(f"e{n},a,3,{t}\n" for n, t in enumerate(rows))
    with refused(InvalidInput, "--zone"):
        take(text)
    cli.run("import", str(write("z.csv", text)), "--rubric=marks", "--zone=America/Chicago")
    assert times(ledger) == ["16:05", "14:10", "14:20"]


def test_a_forms_choices_are_the_plain_scores(take, ledger):
    take("item,rater,mark\ne1,a,2 - Weak\ne2,a,5: Superb\ne3,a,3 (middling)\n")
    assert marks(ledger) == {"e1": [2], "e2": [5], "e3": [3]}
    assert (
        take("item,rater,mark\ne1,a,2\ne4,a,1 - Skip\n", missing="1 - Skip").ratings.recorded == 0
    )


def survey(zone="Z"):
    ids = [{"ImportId": "recordedDate", "timeZone": zone}, *({"ImportId": n} for n in "abc")]
    return [
        ["RecordedDate", "item", "rater", "mark"],
        ["Recorded Date", "Which essay?", "Who are you?", "Your mark"],
        [*map(json.dumps, ids)],
        ["2026-01-05 09:00:00", "e1", "a", "2"],
        ["2026-01-05 09:30:00", "e2", "a", "4"],
    ]


@pytest.mark.parametrize(
    "save",
    [
        delimited,
        lambda rows: delimited(rows, "\t", encoding="utf-16"),
        lambda rows: delimited(rows[:1] + rows[2:]),
        lambda rows: delimited([*rows[:2], [" "], *rows[2:]]),
        lambda rows: delimited([[*row, "mine"] for row in rows]),
        lambda rows: workbook(rows[:2] + rows[3:]),
    ],
)
def test_a_surveys_extra_header_rows_are_no_ratings(save, take, ledger, write):
    take(save(survey()))
    assert marks(ledger) == {"e1": [2], "e2": [4]}
    draft = ledger.draft_rubric(write("survey", save(survey())))
    assert draft.definition.dimensions["mark"].labels == [1, 2, 3, 4]


@pytest.mark.parametrize(("first", "hour"), [(None, "16"), ("UTC", "09")])
def test_a_surveys_zone_is_used_unless_its_times_are_held_as_utc(first, hour, take, ledger):
    text, columns = delimited(survey("America/Denver")), {"rated_at": "RecordedDate"}
    take(text, columns=columns, zone=first)
    assert times(ledger) == [f"{hour}:00", f"{hour}:30"]
    again = take(text, columns=columns)
    assert (again.ratings.recorded, "A new ledger" in notes(again)) == (0, bool(first))


def test_questions_that_share_their_labels_could_be_raters(cli, ledger, write, tmp_path):
    rows = "id,Blinded?,Powered?\ne1,2: Yes,0: No\ne2,1: In 1 arm,N/A: a survey\ne3,0: No,2: Yes\n"
    path, saved = write("ann.csv", rows), str(tmp_path / "r.toml")
    output = " ".join(cli.run("rubric", "init", str(path), "-o", saved).err.split())
    assert "cannot tell whether 'Blinded?' and 'Powered?' are raters or questions" in output
    assert f"init {path} --column item=id --wide 'Blinded?=Blinded?' --wide" in output
    assert f"init {path} --column item=id --rater-from-file" in output
    draft = ledger.draft_rubric(path)
    powered = draft.definition.dimensions["powered"]
    assert (powered.type, powered.labels, powered.levels, powered.not_applicable) == (
        "ordinal",
        [0, 1, 2],
        {"0": "No", "2": "Yes"},
        ["N/A: a survey"],
    )
    cli.run("import", str(path), "--rubric", saved, *arguments(draft.options))
    assert ledger.card("e2").ratings[0].scores == {"blinded": 1, "powered": "N/A: a survey"}
    for options, names in zip(
        draft.readings.values(), (["label"], ["blinded", "powered"]), strict=True
    ):
        settled = cli.json("rubric", "init", str(path), *arguments(options))
        assert (settled["doubt"], list(settled["definition"]["dimensions"])) == ("", names)


@pytest.mark.parametrize(
    ("headings", "doubt", "dimensions"),
    [("D1,D2", True, ["d1", "d2"]), ("Ann,Bo", True, ["label"]), ("Rater A,R2", False, ["label"])],
)
def test_only_headings_settle_who_is_a_rater(headings, doubt, dimensions, ledger, write):
    rows = "s1,High,Low\ns2,Some concerns,High\ns3,Low,Some concerns\n"
    draft = ledger.draft_rubric(write("bias.csv", f"study,{headings}\n{rows}"))
    assert (bool(draft.doubt), list(draft.definition.dimensions)) == (doubt, dimensions)
    assert draft.definition.dimensions[dimensions[0]].labels == ["Low", "Some concerns", "High"]


def test_a_draft_proposes_the_id_that_each_rater_rates_once(ledger, write):
    rows = "".join(f"x{n},b,t{n // 2},w{n % 2},{'yes' if n % 3 else 'no'}\n" for n in range(8))
    path = write("crowd.csv", "vote_id,batch_id,text_id,annotator_id,valid\n" + rows)
    draft = ledger.draft_rubric(path)
    assert arguments(draft.options) == [
        "--column",
        "item=text_id",
        "--column",
        "rater=annotator_id",
    ]
    assert list(draft.definition.dimensions) == ["valid"]
    joined = ledger.draft_rubric(write("parts.csv", PARTS), columns={"item": "model+essay"})
    assert arguments(joined.options)[:2] == ["--column", "item=model+essay"]


def test_an_exported_id_is_taken_for_rounded_only_once_a_spreadsheet_saved_it(
    take, ledger, tmp_path
):
    take(workbook([["item", "rater", "mark"], ["1.2E+10", "a", 3]]))
    ledger.export("ratings", path := tmp_path / "out.csv")
    assert take(path.read_bytes()).ratings.duplicates == 1
    with refused(InvalidInput, "rounded"):
        take(path.read_bytes().replace(b"false", b"FALSE"))


def test_rows_that_differ_in_a_time_are_told_to_use_it_in_words_that_can_be_pasted(cli, write):
    rows = "Start time,item,rater,decision\n2026-03-07,p1,a,include\n2026-03-06,p1,a,exclude\n"
    output = cli.run("import", write("form.csv", rows), "--rubric", write("r.toml", SCREENING)).out
    assert "--column 'rated_at=Start time'" in " ".join(output.split()) and "item=" not in output
