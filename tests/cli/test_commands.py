import subprocess
import sys
from datetime import UTC, datetime

import pytest

from tests.support.basics import (
    EDGE,
    SCREENING,
    STRONG,
    WEAK,
    Cli,
    InstalledCli,
    adopt,
    rate_all,
    scale_rubric,
)


def scores(values):
    return [word for name, value in values.items() for word in ("--score", f"{name}={value}")]


@pytest.fixture
def reconciled(cli, connections_shared):
    claim = ["--text", "Walking helps", "--evidence", "A trial", "--source", "walking.pdf"]
    cli.run("submit", "c1", "--rubric", "evidence", "--requirement", "Sub-1: Sleep", *claim)
    cli.run("--by", "first", "rate", "c1", *scores(STRONG), "--note", "Large and randomised")
    cli.run("rate", "c1", "--by", "judge", "--kind", "judge", "--model", "m1", *scores(WEAK))
    cli.run("reconcile", "c1", "--reason", "The judge misread it", *scores(EDGE))


def test_why_tells_an_auditor_the_whole_story(cli, reconciled):
    told = cli.run("why", "c1").out
    for expected in (
        "c1: approved, composite 3.20 (rubric evidence, version 1)",
        "It is approved because lead reconciled it and gave its final scores.",
        "Walking helps",
        "walking.pdf",
        "first (human), position 3: approved",
        "Large and randomised",
        "5 × 0.25 = 1.25",
        "1 / 3 × 0.1 = 0.0333...",
        "judge (judge, m1), position 4: rejected",
        "FAILS  composite is 1.73, and must be at least 3.0",
        "holds  strength_score is 4, and must be at least 3",
        "raised at position 5 and closed at position 6. When raised: first approved; "
        "judge rejected",
        "The judge misread it",
        "=> disputed under version 1",
    ):
        assert expected in told
    assert "first approved it but judge rejected it" in cli.run("why", "c1", "--as-of", 5).out


def test_json_keys(cli, reconciled):
    why = cli.json("why", "c1")
    card = why["card"]
    assert [card] == cli.json("cards", "--status", "approved") == [cli.json("card", "c1")]
    assert (
        card.items()
        >= {"item": "c1", "composite": 3.2, "rubric": "evidence", "rubric_version": 1}.items()
    )
    first = {
        "rater": "first",
        "kind": "human",
        "verdict": "approved",
        "composite": 3.8,
        "scores": STRONG,
    }
    assert card["ratings"][0].items() >= first.items()
    assert card["flags"][0].items() >= {"reason": "verdicts_differ", "open": False}.items()
    failed = {
        "rater": "judge",
        "clause": "strength_score",
        "value": 2,
        "required": 3,
        "holds": False,
    }
    assert why["clauses"][4].items() >= failed.items()
    assert [event["position"] for event in why["events"]] == [1, 2, 3, 4, 5, 6]
    assert why["events"][2].keys() >= {"position", "type", "by", "recorded_at"}
    assert cli.json("verify").items() >= {"ok": True, "events": 6}.items()
    assert cli.json("agreement", "--rubric", "evidence")["coefficients"]["cohen"].keys() >= {
        "value",
        "low",
        "high",
        "reason",
    }


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("status", "evidence"),
        ("card c1", "Reconciled by lead"),
        ("cards --as-of 5", "verdicts_differ"),
        ("queue --as-of 5", "1 flagged"),
        ("queue", "Nothing waits"),
        ("log --item c1", "item.reconciled.v1"),
        ("drift", "warming up"),
        ("agreement --rubric evidence --dimension rigor_score", "first in rows"),
        ("rubric list", "by lead at position 1"),
        ("rubric show evidence", "[dimensions.directness]"),
        ("flag c1 --reason Doubtful", "Open flag manual by lead: Doubtful"),
        ("retract c1 --rater judge --reason Wrong", "Recorded at position 7"),
        ("rebuild", "Nothing changed"),
        ("verify", "OK: 6 events"),
    ],
)
def test_each_command_for_people_and_for_programs(cli, reconciled, words, expected):
    assert expected in cli.run(*words.split()).out
    if not words.startswith("retract"):
        assert cli.json(*words.split()) is not None


@pytest.mark.parametrize(
    ("words", "code", "message"),
    [
        ("why c9", 1, "no item 'c9'"),
        ("why c1 --as-of 1", 1, "as of position 1"),
        ("rate c9 --score rigor_score=3", 1, "vledger submit"),
        ("rate c1 --score rigor_score=nan", 1, "Allowed: 1, 2, 3, 4 or 5"),
        ("cards --rubric evidnce", 1, "Did you mean 'evidence'?"),
        ("gaps", 1, "catalogue"),
        ("rubric show evidence --version 2", 1, "no version 2"),
        ("cards --ledger a;b", 1, "cannot name a ledger"),
        ("rate c1 --score rigor_score", 2, "DIM=VALUE"),
        ("rate c1 --score directness=1 --score directness=2", 2, "given twice"),
        ("reconcile c1", 2, "--reason"),
        ("drift --check", 4, "Too little data"),
    ],
)
def test_errors_name_the_cause_and_record_nothing(cli, reconciled, ledger, words, code, message):
    assert message in cli.run(*words.split(), code=code).err
    assert ledger.position() == 6


def test_checks_exit_3_on_failure_and_4_on_too_little_data(cli, ledger, owner):
    adopt(ledger, scale_rubric([0, 1]))
    cli.run("agreement", "--rubric", "scale", "--min", 0.5, code=4)
    rate_all(ledger, "scale", "label", A=[0, 1] * 20, B=[0, 1] * 20)
    cli.run("agreement", "--rubric", "scale", "--min", 0.5)
    cli.run("drift", "--check")
    rate_all(ledger, "scale", "label", prefix="j", A=[0, 1] * 30, B=[1, 0] * 30)
    cli.run("agreement", "--rubric", "scale", "--min", 0.5, code=3)
    assert cli.json("drift", "--check", code=3)["alerts"][0]["monitor"] == "floor"
    owner.execute("DELETE FROM votes")
    assert cli.json("verify", code=3)["ok"] is False


def test_a_refused_import_still_gives_one_json_document(cli, write):
    cli.run("rubric", "adopt", write("screening.toml", SCREENING), "--reason", "The protocol")
    path = write("votes.csv", "item,rater,decision\n1,A,include\n2,A,maybe\n")
    report = cli.json("import", path, "--rubric", "screening", code=1)
    assert report["ratings"] == {"recorded": 0, "duplicates": 0, "invalid": 1}
    assert "row 3" in cli.run("import", path, "--rubric", "screening", "--skip-invalid").out


def test_users_text_cannot_drive_the_terminal(cli, forked_cli):
    nasty = "x\x1b]0;title\x07\x1b[2J\x9b\u202e\nFAILS  forged"
    cli.run("submit", "c1", "--rubric", "evidence", "--text", nasty, "--source", nasty)
    cli.run("flag", "c1", "--reason", nasty)
    for words in (["why", "c1"], ["card", "c1"], ["cards"], ["log"]):
        told = forked_cli.run(*words).out
        assert "forged" in told
        assert not set(told) & set("\x1b\x07\x9b\u202e")
        assert "\nFAILS" not in told


def test_as_of_a_date_is_the_same_in_any_time_zone(forked_cli, ledger, new_ledger):
    for item, day, hour in (("a", 1, 23), ("b", 2, 1)):
        moment = datetime(2026, 3, day, hour, tzinfo=UTC)
        new_ledger(ledger.name, clock=lambda m=moment: m).submit(item, rubric="evidence", text="x")
    for zone in ("UTC", "Asia/Kolkata", "America/Los_Angeles"):
        cards = forked_cli.json("cards", "--as-of", "2026-03-01", env={"TZ": zone})
        assert [card["item"] for card in cards] == ["a"]


def test_the_demo_runs_twice_and_its_suggestions_work(folder):
    fresh = InstalledCli(folder / "db", "default")
    told = fresh.run("demo").out
    for expected in (
        "SYNTHETIC",
        "verdicts_differ",
        "reconciled it",
        "no_evidence",
        "Most likely judge has changed",
        "ruled suspend",
        "items would flip",
        "ruled redo",
        "The damage is repaired",
    ):
        assert expected in told
    assert len(told.splitlines()) <= 120
    suggestions = [line.split()[1:] for line in told.splitlines() if line.startswith("vledger ")]
    assert len(suggestions) >= 4
    same_folder = Cli(folder / "db", "default")
    for words in suggestions:
        same_folder.run(*words)
    assert same_folder.json("demo")["ledger"] == "demo-2"
    assert same_folder.json("log") == []


def test_help_loads_no_heavy_library():
    script = "import sys, verdict_ledger.cli.main; print(*{m.split('.')[0] for m in sys.modules})"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout
    assert "click" in loaded.split()
    assert not {"pydantic", "psycopg", "eventsourcing", "orjson"} & set(loaded.split())


def test_a_mistyped_ledger_is_not_taken_for_a_missing_item(cli):
    refusal = cli.run("why", "c1", code=1).err
    assert "this ledger has no events" in refusal and "submit" not in refusal
