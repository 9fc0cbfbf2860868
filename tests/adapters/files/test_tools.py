"""Other tools' exports, written here to the shapes in their documentation and source."""

import io
import json
import shlex

import pytest

from tests.adapters.files.saving import delimited, json_lines, objects, workbook
from tests.support.basics import SCREENING, refused
from verdict_ledger import ImportRefused, Refused
from verdict_ledger.adapters.files.source import zipfile


def given_scores(ledger):
    return {
        card.item: {r.rater: (r.kind, r.scores) for r in card.ratings} for card in ledger.cards()
    }


@pytest.fixture
def drafted(cli, ledger, tmp_path):
    """Draft a rubric, and run the import that the draft suggests."""

    def drafted(path, *more, **options):
        hint = cli.run("rubric", "init", path, "-o", tmp_path / "r.toml", "--name=r").err
        return cli.json(*shlex.split(hint.partition("Next: vledger")[2]), *more, **options)

    yield drafted
    assert "@example.org" not in str(ledger.log())


LOG = delimited(
    [["created_at", "user_id", "user_email", "article_id", "key", "value"]]
    + [
        [f"2026-03-0{day} 09:00:00 UTC", user, f"u{user}@example.org", article, key, value]
        for day, user, article, key, value in [
            (4, 11, 5, "included", 1),
            (1, 11, 5, "included", -1),
            (1, 11, 5, '"__EXR__wrong design"', 1),
            (2, 12, 5, "included", 0),
            (2, 12, 6, "included", 1),
            (3, 12, 6, "included", "deleted"),
        ]
    ]
)
ARTICLES = delimited(
    [
        ["key", "title", "authors", "abstract", "notes"],
        [
            "rayyan-5",
            "A trial",
            "",
            "Of walking",
            'Cited | RAYYAN-INCLUSION: {"A"=>"Included", "B}"=>"Maybe"} | RAYYAN-LABELS: x',
        ],
        ["rayyan-6", "A letter", "", "", ""],
    ]
)


def test_rayyans_log_with_its_articles(ledger, write):
    files = write("articles.csv", ARTICLES), write("customizations_log.csv", LOG)
    assert ledger.import_files(*files, dry_run=True).ratings.recorded == 5
    assert ledger.position() == 0
    ledger.import_files(*files)
    assert given_scores(ledger) == {
        "5": {"11": ("human", {"decision": "include"}), "12": ("human", {"decision": "maybe"})},
        "6": {},
    }
    rubric, card = ledger.rubric("screening").definition, ledger.card("5")
    assert rubric.dimensions["decision"].labels == ["exclude", "maybe", "include"]
    assert (card.status, card.text) == ("approved", "A trial\n\nOf walking")
    assert "@" not in str(ledger.log()) and ledger.import_files(*files).ratings.recorded == 0
    assert "'A' was taken to be '11'" in str(
        ledger.import_files(files[0], dry_run=True).files[0].notes
    )


def test_rayyans_articles_alone_and_an_alias_by_address(ledger, write):
    ledger.import_files(write("articles.csv", ARTICLES))
    assert given_scores(ledger)["5"] == {
        "A": ("human", {"decision": "include"}),
        "B}": ("human", {"decision": "maybe"}),
    }
    ledger.import_files(write("log.csv", LOG), aliases={"u11@example.org": "A", "12": "B}"})
    assert list(given_scores(ledger)["5"]) == ["A", "B}"]


def test_label_studio(ledger, write, drafted):
    def result(choice, stars):
        return [
            {"from_name": "tone", "type": "choices", "value": {"choices": choice.split()}},
            {"from_name": "stars", "type": "rating", "value": {"rating": stars}},
            {"from_name": "span", "type": "labels", "value": {}},
            {"from_name": "tags", "type": "choices", "value": {"choices": ["a", "b"]}},
        ]

    task = {
        "id": 9,
        "data": {"text": "Hello"},
        "annotations": [
            {"id": 1, "completed_by": 3, "result": result("Kind", 5)},
            {
                "id": 2,
                "completed_by": {"id": 4, "email": "a@example.org"},
                "result": result("Rude", 2),
            },
            {"id": 3, "completed_by": 5, "was_cancelled": True, "result": result("Rude", 1)},
        ],
        "predictions": [{"id": 1, "model_version": "v2", "result": result("Kind", 4)}],
    }
    report = drafted(write("export.json", json.dumps([task, task])))
    assert report["ratings"] == {"recorded": 3, "duplicates": 3, "invalid": 0}
    assert given_scores(ledger)["9"] == {
        "3": ("human", {"tone": "Kind", "stars": 5}),
        "4": ("human", {"tone": "Rude", "stars": 2}),
        "judge": ("judge", {"tone": "Kind", "stars": 4}),
    }
    assert (ledger.card("9").text, ledger.card("9").ratings[2].model) == ("Hello", "v2")
    task["annotations"][0]["result"] = result("Kind Rude", 5)
    with pytest.raises(ImportRefused, match=r"task 1, annotation 1: tone cannot be .'Kind', 'Rude"):
        ledger.import_files(write("export.json", json.dumps([task])), rubric="r")


@pytest.mark.parametrize("packed", [False, True])
def test_inspect(packed, ledger, write, drafted):
    graded = {
        "value": "I",
        "explanation": "Wrong",
        "metadata": {"grading": [{}, {"model": "grader"}]},
    }
    edit = {
        "value": "C",
        "provenance": {"author": "a@example.org", "timestamp": "2026-03-01T10:00:00Z"},
    }
    scores = [{"value": "C", "history": [graded, edit]}, {"value": float("nan")}, graded]
    samples = [
        {"id": n // 2, "epoch": 1 + n % 2, "input": "Why?", "scores": {"fact": score}}
        | {"output": {"choices": [{"message": {"content": [{"type": "text", "text": "So."}]}}]}}
        for n, score in enumerate(scores)
    ]
    header, file = {"eval": {"task": "quiz", "model": "evaluated"}}, io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_ZSTANDARD) as archive:
        for name, part in [
            ("header", header),
            *((f"samples/{n}", s) for n, s in enumerate(samples)),
        ]:
            archive.writestr(f"{name}.json", json.dumps(part))
    path = (
        write("log.eval", file.getvalue())
        if packed
        else write("log.json", json.dumps(header | {"samples": samples}))
    )
    assert drafted(path, "--alias=a@example.org=lead")["ratings"]["recorded"] == 3
    assert given_scores(ledger) == {
        "quiz-0": {"judge": ("judge", {"fact": "I"}), "lead": ("human", {"fact": "C"})},
        "quiz-0-epoch-2": {},
        "quiz-1": {"judge": ("judge", {"fact": "I"})},
    }
    card, position = ledger.card("quiz-1"), ledger.position()
    assert (card.text, card.ratings[0].model, ledger.agreement("r").failures) == (
        "So.",
        "grader",
        1,
    )
    with refused(ImportRefused, "--alias"):
        ledger.import_files(path, rubric="r")
    ledger.import_files(path, rubric="r", aliases={"a@example.org": "lead"})
    assert ledger.position() == position


SCORES = [
    [
        "id",
        "traceId",
        "timestamp",
        "source",
        "name",
        "dataType",
        "value",
        "stringValue",
        "userId",
        "authorUserId",
    ],
    [
        "s1",
        "t1",
        "2026-03-01T10:00:00.000Z",
        "ANNOTATION",
        "tone",
        "CATEGORICAL",
        0,
        "kind",
        "a@example.org",
        "u1",
    ],
    [
        "s2",
        "t1",
        "2026-03-01T10:00:01.000Z",
        "ANNOTATION",
        "safe",
        "BOOLEAN",
        0,
        "False",
        "a@example.org",
        "u1",
    ],
    [
        "s3",
        "t1",
        "2026-03-01T10:00:02.000Z",
        "EVAL",
        "tone",
        "CATEGORICAL",
        0,
        "rude",
        "a@example.org",
        None,
    ],
    [
        "s4",
        "t1",
        "2026-03-01T10:00:03.000Z",
        "EVAL",
        "depth",
        "NUMERIC",
        0.5,
        None,
        "a@example.org",
        None,
    ],
]


@pytest.mark.parametrize(
    "content",
    [
        delimited(SCORES),
        delimited([SCORES[0], *([json.dumps(cell) for cell in row] for row in SCORES[1:])]),
        json_lines(SCORES),
        json.dumps({"data": objects(SCORES), "meta": {}}),
    ],
    ids=["csv", "csv of json", "lines", "api"],
)
def test_langfuse(content, ledger, write, drafted):
    assert drafted(write("scores", content))["files"][0]["format"] == "langfuse"
    assert given_scores(ledger)["t1"] == {
        "u1": ("human", {"tone": "kind", "safe": False}),
        "judge": ("judge", {"tone": "rude", "depth": 0.5}),
    }
    with pytest.raises(ImportRefused, match="source is 'HUMAN'"):
        ledger.import_files(
            write("odd.csv", delimited(SCORES).replace(b"ANNOTATION", b"human")), rubric="r"
        )
    with pytest.raises(ImportRefused, match="names no author"):
        ledger.import_files(write("bare.csv", delimited(row[:-1] for row in SCORES)), rubric="r")


def test_from_a_spreadsheet_to_kappa_in_three_commands(drafted, cli, write, ledger):
    a, b = [1, 1, 2, 2, 5, 5], [1, 2, 2, 5, 5, 2]
    rows = [
        [n, who, x, ["High", "low", "NA"][n % 3], f"Words {n}{who}"]
        for who, xs in (("A", a), ("B", b))
        for n, x in enumerate(xs)
    ]
    drafted(
        write(
            "t.xlsx",
            workbook(
                [["My review"], ["ID", "Reviewer", "Overall grade", "Verdict", "Title"], *rows]
            ),
        )
    )
    found = cli.json("agreement", "--rubric=r", "--dimension=overall_grade")
    assert round(found["coefficients"]["cohen_quadratic"]["value"], 4) == 0.4124
    labels = [spec.labels for spec in ledger.rubric("r").definition.dimensions.values()]
    assert labels == [[1, 2, 3, 4, 5], ["low", "High"]]


def test_a_rubric_file_in_an_import_is_adopted_only_if_new_and_only_with_its_rows(ledger, write):
    rubric, good = write("r.toml", SCREENING), "item,rater,decision\nx,a,include\n"
    with pytest.raises(ImportRefused):
        ledger.import_files(write("v.csv", good + "y,a@example.org,include"), rubric=rubric)
    assert ledger.position() == 0
    assert [
        ledger.import_files(write("v.csv", good), rubric=rubric).ratings.recorded for _ in "12"
    ] == [1, 0]
    with pytest.raises(Refused, match="another version"):
        ledger.import_files(
            write("v.csv", good), rubric=write("r.toml", SCREENING + "[policy]\nflag_gap=1")
        )


@pytest.mark.parametrize(
    ("text", "first"),
    [
        (
            "Study,Reviewer Name,Vote\n1,a,yes\n1,b,no\n2,a,no",
            {"a": {"vote": True}, "b": {"vote": False}},
        ),
        ("id,a,b\n1,in,in\n2,out,out\n3,in,maybe", {"a": {"label": "in"}, "b": {"label": "in"}}),
        (
            "id,xx_r1,yy_r1,xx_r2,yy_r2\n1,1,2,3,4\n2,2,3,2,3",
            {"r1": {"xx": 1, "yy": 2}, "r2": {"xx": 3, "yy": 4}},
        ),
        ("item,rater,criterion,score\n1,a,x,2\n1,a,y,3\n2,a,x,1\n2,a,y,1", {"a": {"x": 2, "y": 3}}),
        ("id,vote\n1,yes\n2,no", {"t": {"vote": True}}),
    ],
)
def test_a_draft_finds_the_layout(text, first, drafted, write, ledger):
    assert drafted(write("t.csv", text))["superseded"] == 0
    assert {rating.rater: rating.scores for rating in ledger.card("1").ratings} == first


@pytest.mark.parametrize(
    ("text", "words"), [("id,who,vote\n1,a,yes\n1,b,no", "rater="), ("rater,vote\na,no", "item=")]
)
def test_a_draft_asks_for_what_it_cannot_find(text, words, cli, write):
    assert f"--column {words}" in cli.run("rubric", "init", write("t.csv", text), code=1).err


def test_a_backwards_rayyan_log_keeps_the_order_within_a_second(ledger, write):
    rows = [
        f"2026-03-01T10:0{minute}:00,1,5,included,{value}"
        for minute, value in ((5, -1), (5, "deleted"), (0, 1))
    ]
    ledger.import_files(
        write("l.csv", "\n".join(["created_at,user_id,article_id,key,value", *rows]))
    )
    assert given_scores(ledger) == {"5": {"1": ("human", {"decision": "exclude"})}}
