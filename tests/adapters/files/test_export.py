import csv
import json
import os
import random
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import openpyxl
import pytest
from openpyxl.utils.escape import unescape

from tests.support.basics import EDGE, SCREENING, STRONG, WEAK, adopt
from tests.support.histories import random_history
from tests.support.model_server import evaluation
from verdict_ledger import InvalidInput, Reconcile
from verdict_ledger.adapters.files.output.xlsx import write_xlsx
from verdict_ledger.domain.items.commands import RecordLegacyVerdict

ODD = [
    "=1+1",
    "'=A1",
    "+7",
    "-x",
    "@me",
    "007",
    "1e5",
    "TRUE",
    'a,"b";c',
    "日本",
    "1.2E+10",
    "Item",
]


def standing(ledger):
    return [
        (
            c.item,
            c.rubric,
            c.text,
            c.plan,
            c.requirement,
            c.status,
            c.composite,
            c.revision,
            ratings(c),
        )
        for c in ledger.cards()
    ]


def ratings(card):
    return {r.rater: (r.kind, r.legacy, r.note, r.verdict, r.scores) for r in card.ratings}


@pytest.mark.parametrize(
    ("seed", "ending"), [*enumerate(["csv", "tsv", "xlsx", "jsonl", "json"] * 2)]
)
def test_ratings_go_out_and_come_back_the_same(seed, ending, ledger, new_ledger, tmp_path, write):
    chance = random.Random(seed)
    commands, _ = random_history(chance, 150, 10)
    ledger.record(command for command in commands if not isinstance(command, Reconcile))
    for text in ODD:
        ledger.submit(text, rubric="evidence", text=f"{text}\nand more")
        ledger.acting_as(chance.choice(ODD)).rate(text, EDGE, note=chance.choice(ODD))
    ledger.submit("007", rubric="evidence", text="Revised")
    ledger.rate("007", WEAK, revision=1)
    ledger.record(
        [RecordLegacyVerdict(rubric="evidence", item="1e5", rater="old", verdict="approved")]
    )
    answer = {"query": "Why?", "answer": "So.", "plan": ["A"], "coverage_evaluation": evaluation()}
    ledger.import_files(write("a.json", json.dumps({"c1": answer})))
    ledger.export("ratings", path := tmp_path / f"ratings.{ending}")
    copy = new_ledger()
    copy.import_files(path)
    assert standing(copy) == standing(ledger)
    # An export leaves out retracted ratings, and so all that is said of those.
    theirs, ours = (
        replace(
            each.agreement("evidence", dimension="rigor_score"),
            cautions=[],
            retractions=0,
            first=None,
        )
        for each in (copy, ledger)
    )
    assert theirs == ours
    assert [each.import_files(path).ratings.recorded for each in (copy, ledger)] == [0, 0]


def test_a_formula_stays_text_and_a_long_cell_is_not_cut(ledger, cli, tmp_path):
    ledger.submit("=1+1", rubric="evidence", text="@SUM(A1)")
    ledger.rate("=1+1", STRONG)
    [card] = csv.DictReader(cli.run("export", "--format=cards").out.lstrip("\ufeff").splitlines())
    assert [card[n] for n in ("item", "text", "composite", "rigor_score")] == [
        "'=1+1",
        "'@SUM(A1)",
        "3.8",
        "5",
    ]
    assert cli.json("export", "--format=cards")[0]["item"] == "=1+1"
    ledger.export("cards", tmp_path / "c.xlsx")
    item, _, composite, *_ = openpyxl.load_workbook(tmp_path / "c.xlsx").active[2]
    assert (item.value, item.data_type, composite.value) == ("=1+1", "s", 3.8)
    ledger.submit("long", rubric="evidence", text="x" * 40_000)
    with pytest.raises(InvalidInput, match="text of 'long' does not fit"):
        ledger.export("cards", tmp_path / "c.xlsx")


def test_a_history_goes_back_with_its_statuses_and_scores(ledger, new_ledger, write, tmp_path):
    claims = [
        {"claim_id": name, "claim_summary": name, "status": "pending_judge_review", "page": 3}
        for name in ("judged", "disputed", "reconciled", "waiting")
    ]
    ledger.import_files(
        write(
            "h.json", json.dumps({"p.pdf": [{"review": {"TITLE": "T", "Requirement(s)": claims}}]})
        )
    )
    for item in ("judged", "disputed", "reconciled"):
        ledger.acting_as("judge").rate(item, STRONG, kind="judge", note="Sound")
    ledger.rate("disputed", WEAK)
    ledger.reconcile("reconciled", scores=WEAK, reason="Anecdotal")
    ledger.export("history", tmp_path / "out.json")
    [version] = json.loads((tmp_path / "out.json").read_text())["p.pdf"]
    given = {claim["claim_id"]: claim for claim in version["review"]["Requirement(s)"]}
    assert {name: (c["status"], c["page"]) for name, c in given.items()} == {
        "judged": ("approved", 3),
        "disputed": ("pending_judge_review", 3),
        "reconciled": ("rejected", 3),
        "waiting": ("pending_judge_review", 3),
    }
    assert given["judged"]["evidence_quality"] == STRONG | {"composite_score": 3.8}
    assert given["reconciled"]["evidence_quality"] == WEAK | {"composite_score": 1.73}
    assert (version["review"]["TITLE"], given["reconciled"]["judge_notes"]) == ("T", "Anecdotal")
    copy = new_ledger()
    copy.import_files(tmp_path / "out.json")
    assert [row[8:] for row in standing(copy)] == [row[8:] for row in standing(ledger)]


def test_a_workbook_keeps_text_that_xml_cannot_hold(tmp_path):
    texts = [" a <b> & \n", "bell\x07\r", "_x0041_", "_x005F_x0041_", "\uffff😀", ""]
    rows = [{"item": text, "n": 0.1, "yes": True} for text in texts]
    with (tmp_path / "t.xlsx").open("wb") as file:
        assert write_xlsx(file, ["item", "gap", "n", "yes"], rows) == len(texts)
    sheet = openpyxl.load_workbook(tmp_path / "t.xlsx").active
    header, *read = sheet.values
    assert header == ("item", "gap", "n", "yes")
    assert (sheet["A1"].font.b, sheet["A2"].font.b, sheet.freeze_panes) == (True, False, "B2")
    assert [(unescape(text), *rest) for text, *rest in read] == [
        (text, None, 0.1, True) for text in texts
    ]


@pytest.mark.parametrize("writer", ["write_xlsx", "write_csv"])
def test_an_export_that_is_killed_leaves_no_file(writer, tmp_path):
    program = f"""
import os
from verdict_ledger.services.exports import writing, {writer}

def rows():
    yield from [{{"item": "Private " * 100}}] * 1000
    os.kill(os.getpid(), 9)

with writing({str(tmp_path / "out")!r}) as file:
    {writer}(file, ["item"], rows())
"""
    done = subprocess.run([sys.executable, "-c", program], env=os.environ | {"TMPDIR": tmp_path})
    assert (done.returncode, list(tmp_path.iterdir())) == (-9, [])


@pytest.mark.skipif(not os.access("/dev/full", os.W_OK), reason="it needs a disk that is full")
@pytest.mark.parametrize("kind", ["xlsx", "csv"])
def test_a_full_disk_is_a_clear_refusal(ledger, cli, kind):
    ledger.submit("c1", rubric="evidence", text="A claim")
    ran = cli.run("export", "--format=cards", "--type", kind, "-o", "/dev/full", code=1)
    assert "Cannot write /dev/full: No space left" in ran.err
    with Path("/dev/full").open("wb", 0) as full, pytest.raises(InvalidInput, match="No space"):
        ledger.export("cards", full, file_type=kind)


def test_an_exclusion_that_its_rater_took_back_is_superseded_with_its_reason(ledger, cli):
    reason = '[dimensions.why]\ntype = "nominal"\nlabels = ["a", "b"]\nwhen.decision = "exclude"'
    adopt(ledger, SCREENING + reason)
    ledger.submit("p1", rubric="screening", text="An abstract")
    for scores in ({"decision": "exclude", "why": "a"}, {"decision": "include"}):
        ledger.rate("p1", scores)
    assert [row["superseded"] for row in cli.json("export", "--format=ratings")] == [True, False]
