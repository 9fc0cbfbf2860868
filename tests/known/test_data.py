"""Public data with published or independently computed answers, through the command."""

from collections import Counter

import pytest

from tests.support.basics import SHARED, Cli, needs_shared

pytestmark = needs_shared
DATA = SHARED / "data"


def adopt(cli, name):
    cli.run("rubric", "adopt", DATA / name / "rubric.toml", "--reason", "The protocol")


def value(cli, key, *words):
    return cli.json("agreement", "--rubric", *words)["coefficients"][key]["value"]


def test_literature_review(cli):
    files = sorted((DATA / "literature-review").glob("*.json"))
    assert cli.json("import", *files)["items"]["recorded"] == 58
    cards, gaps = cli.json("cards"), cli.json("gaps")
    assert Counter(card["status"] for card in cards) == {"pending": 58}
    assert Counter(event["type"] for event in cli.json("log"))["source.described.v1"] == 5
    assert (len(gaps["gaps"]), len(gaps["unmatched"])) == (108, 8)
    assert cli.json("import", *files)["items"] == {
        "recorded": 0,
        "duplicates": 58,
        "invalid": 0,
    }


def test_hearing_loss_screening(cli):
    adopt(cli, "hearing-loss-screening")
    columns = ["--column", "item=ID", "--column", "decision=response", "--column", "note=comments"]
    for rater in ("R1", "R2"):
        path = DATA / "hearing-loss-screening" / f"{rater}_response_complete.csv"
        cli.run("import", path, "--rubric", "screening", "--rater", rater, *columns)
    cards = cli.json("cards")
    assert Counter(card["status"] for card in cards) == {
        "approved": 14,
        "rejected": 1478,
        "disputed": 6,
    }
    assert {int(c["item"]) for c in cards if c["status"] == "disputed"} == {
        16,
        43,
        59,
        82,
        159,
        365,
    }
    assert value(cli, "cohen", "screening") == pytest.approx(0.821504, abs=1e-6)
    assert cli.json("drift", "--check")["alerts"] == []


def test_realsumm(cli, url, tmp_path):
    adopt(cli, "realsumm")
    report = cli.json("import", *sorted((DATA / "realsumm").glob("*.csv")), "--rubric", "support")
    assert (report["items"]["recorded"], report["ratings"]["recorded"]) == (1056, 3329)
    cli.run("backup", tmp_path / "copy", "--without-text")
    copy = Cli(url, cli.env["VLEDGER_LEDGER"] + "-copy")
    copy.run("restore", tmp_path / "copy")
    assert copy.json("verify")["root"] == cli.json("verify")["root"]
    for each in (cli, copy):
        cards = each.json("cards")
        statuses = Counter(card["status"] for card in cards)
        assert statuses == {"approved": 465, "rejected": 459, "disputed": 132}
        assert ({card["text"] for card in cards} == {"[erased]"}) == (each is copy)
        assert value(each, "alpha_nominal", "support") == pytest.approx(0.837838, abs=1e-6)
        assert "drift" not in [alert["monitor"] for alert in each.json("drift")["alerts"]]


def test_hanna(cli):
    adopt(cli, "hanna")
    words = ["import", DATA / "hanna/ratings.csv", "--rubric", "story"]
    assert "4,685 invalid rows" in cli.run(*words, code=1).err
    assert cli.json("cards") == []
    ratings = cli.json(*words, "--skip-invalid")["ratings"]
    assert ratings == {"recorded": 3168 + 595, "duplicates": 0, "invalid": 4685}
    humans = ["story", "--dimension", "relevance", "--kind", "human"]
    assert value(cli, "alpha_ordinal", *humans) == pytest.approx(0.165052, abs=1e-6)
    assert value(cli, "fleiss", *humans) == pytest.approx(0.058714, abs=1e-6)


def test_llm_drift(cli):
    adopt(cli, "llm-drift")
    truth, march, june = (DATA / f"llm-drift/{name}.csv" for name in ("truth", "march", "june"))
    cli.run("import", truth, march, "--rubric", "prime", "--in-order")
    assert value(cli, "cohen", "prime") == pytest.approx(0.686920, abs=1e-6)
    assert cli.json("drift")["alerts"] == []
    cli.run("import", june, "--rubric", "prime", "--in-order")
    assert value(cli, "cohen", "prime") == pytest.approx(0.022, abs=5e-4)
    drift, floor = cli.json("drift", "--check", code=3)["alerts"]
    assert (drift["monitor"], drift["observation"], drift["onset"]) == ("drift", 1050, 987)
    assert (floor["monitor"], floor["observation"]) == ("floor", 1057)
    # As commit 6bf7e7e gives them.
    assert [drift["id"], floor["id"]] == ["drift-257942d81a", "floor-dbd463dc8b"]


def test_llm_drift_before_the_senate(cli):
    adopt(cli, "llm-drift")
    files = [DATA / f"llm-drift/{name}.csv" for name in ("truth", "march", "june")]
    cli.run("import", *files, "--rubric", "prime", "--in-order")
    cli.run("senate", "seat", "m1", "m2", "m3")
    case = cli.json("senate", "open", cli.json("drift")["alerts"][0]["id"])["case"]
    assert "changed model from gpt-4-0314 to gpt-4-0613" in cli.run("senate", "show", case).out
    cli.run("senate", "propose", case, "recalibrate", "--by", "m1")
    for member in ("m1", "m2"):
        cli.run("senate", "vote", case, "yes", "--by", member)
    ruled = cli.json("drift", "--check"), cli.json("senate", "show", case)
    assert [alert["open"] for alert in ruled[0]["alerts"]] == [False, False]
    assert cli.json("rebuild")["corrected"] == 0
    assert (cli.json("drift"), cli.json("senate", "show", case)) == ruled


def test_forced_swim_screening_from_the_untouched_workbook(cli):
    folder = SHARED / "data/forced-swim-screening"
    sides = ("--wide", "r1=full_r1", "--wide", "r2=full_r2")
    cli.run("import", folder / "Selection_embase.xlsx", "--rubric", folder / "rubric.toml", *sides)
    found = cli.json("agreement", "--rubric=full-text")
    assert (found["items"], round(found["coefficients"]["cohen"]["value"], 6)) == (1120, 0.772169)


@pytest.mark.parametrize(
    ("file", "ratings", "first"),
    [
        ("label-studio/csv_test_history.json", 1, ("14", None, {"sentiment": "Positive"})),
        (
            "inspect/security-guide.json",
            3,
            ("judge", "gpt-4o-mini-2024-07-18", {"model_graded_fact": "C"}),
        ),
        ("inspect/log_formats.eval", 1, ("judge", None, {"match": "I"})),
    ],
)
def test_real_exports_of_other_tools(file, ratings, first, ledger):
    ledger.adopt(ledger.draft_rubric(SHARED / "data" / file, name="r").definition, reason="A draft")
    assert ledger.import_files(SHARED / "data" / file, rubric="r").ratings.recorded == ratings
    rating = ledger.cards()[0].ratings[0]
    assert (rating.rater, rating.model, rating.scores) == first
