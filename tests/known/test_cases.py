"""Small reference cases with exact answers."""

import csv
import json
from collections import defaultdict

import pytest

from tests.support.basics import SHARED, adopt, needs_shared, scale_rubric
from tests.support.careless import rule
from verdict_ledger import Rate

pytestmark = needs_shared
CASES = SHARED / "cases"


# As commit 6bf7e7e gives them.
RELEASED_IDS = {
    "drift_bin_stable3.csv": ["floor-05909c21d8"],
    "drift_bin_step5.csv": ["drift-5b6443cad3", "floor-bf8d546202"],
    "drift_ord5_lenient.csv": ["drift-af9849ea22"],
    "drift_ord5_prev.csv": ["drift-cc5b2ff8af"],
}


def expected(path):
    return json.loads((CASES / path).read_text()) if CASES.is_dir() else {}


def test_evidence(installed, cli):
    installed.run("import", *sorted((CASES / "evidence").glob("*.json")))
    cards = {card["item"]: card for card in cli.json("cards")}
    assert {item: (card["composite_text"], card["status"]) for item, card in cards.items()} == {
        "strong": ("3.80", "approved"),
        "edge": ("3.20", "approved"),
        "weak": ("3.50", "rejected"),
        "floor": ("0.88", "rejected"),
        "legacy": ("3.00", "approved"),
        "waiting": (None, "pending"),
    }
    assert cards["strong"]["ratings"][0]["stated_composite"] == 4.2
    assert [flag["reason"] for card in cards.values() for flag in card["flags"]] == [
        "judge_inconsistent"
    ]
    assert [entry["item"] for entry in cli.json("queue")["entries"]] == [
        "weak",
        "edge",
        "waiting",
    ]
    keys = ("claim_count", "avg_quality", "priority", "reason")
    assert {gap["id"]: [gap[key] for key in keys] for gap in cli.json("gaps")["gaps"]} == {
        "Sub-1.1.1": [2, 3.5, 0.375, "sufficient_evidence"],
        "Sub-1.1.10": [1, 3.0, 0.5, "low_quality_evidence"],
        "Sub-1.1.2": [0, None, 1.0, "no_evidence"],
    }


@pytest.mark.parametrize("name", expected("agreement/expected.json").get("cases", []))
def test_agreement(cli, ledger, name):
    case = expected("agreement/expected.json")["cases"][name]
    adopt(ledger, scale_rubric(case["scale"]))
    cli.run("import", CASES / "agreement" / case["file"], "--rubric", "scale")
    found = cli.json("agreement", "--rubric", "scale")["coefficients"]
    values = case["values"]
    if compared := case.get("compared_items_only"):
        # The published standard errors count the item that has one rating.
        values = {key: v for key, v in values.items() if not key.endswith("_se")} | compared
    for key, value in values.items():
        coefficient = found[key.removesuffix("_se").removesuffix("_generalised")]
        part = "standard_error" if key.endswith("_se") else "value"
        assert coefficient[part] == pytest.approx(value, abs=1e-9), key


@pytest.mark.parametrize("name", expected("drift/expected.json"))
def test_drift(cli, name):
    case = expected("drift/expected.json")[name]
    cli.run(
        "rubric", "adopt", CASES / f"drift/rubric-{len(case['scale'])}.toml", "--reason", "Test"
    )
    cli.run("import", CASES / "drift" / name, "--rubric", "stream", "--in-order")
    alerts = [alert for alert in cli.json("drift")["alerts"] if alert["monitor"] != "exact"]
    assert [alert["id"] for alert in alerts] == RELEASED_IDS[name]
    assert sorted(alert["monitor"] for alert in alerts) == [
        m for m in ("drift", "floor") if case[m]
    ]
    for alert in alerts:
        wanted = case[alert["monitor"]]
        assert {key: alert[key] for key in wanted} == pytest.approx(wanted)


def test_the_stricter_rubric_flips_exactly_one_claim(cli):
    cli.run("import", CASES / "evidence/judged_history.json")
    replay = cli.json("replay", CASES / "evidence/stricter.toml")
    assert [(f["item"], f["before"], f["after"]) for f in replay["flips"]] == [
        ("edge", "approved", "rejected")
    ]
    assert (replay["unchanged"], replay["needs_rerating"], replay["legacy"]) == (5, [], ["legacy"])
    cli.run("rubric", "adopt", CASES / "evidence/stricter.toml", "--reason", "A higher bar")
    assert [card["item"] for card in cli.json("cards", "--status", "approved")] == [
        "legacy",
        "strong",
    ]


def test_the_coverage_case_gives_its_results_and_exports_whole(cli):
    path = SHARED / "cases/coverage/coverage_feedback.json"
    cli.run("import", path)
    found = cli.json("coverage", "q1")
    assert (found["overall_coverage_score"], found["good_enough"]) == (0.885, False)
    assert (found["plan_band"], found["answer_band"]) == ("good", "excellent")
    assert [len(found[f"{level}_refinements"]) for level in ("plan", "answer")] == [1, 1]
    assert json.loads(cli.run("export", "--format=coverage").out) == json.loads(path.read_text())


def team_alerts(ledger, file, rubric=CASES / "teams/rubric.toml", **options):
    """Each alert, with the number of the item at which it was raised."""
    ledger.import_files(CASES / "teams" / file, rubric=rubric, in_order=True, **options)
    return [
        (alert, int(ledger.log(after=alert.position - 1, limit=1)[0].item[1:]))
        for alert in ledger.drift().alerts
    ]


def test_a_spot_checked_judge(ledger):
    alert, item = team_alerts(ledger, "spot-checked-judge.csv")[0]
    assert (alert.series, alert.shifted_rater) == ("rater", "judge") and 1200 <= item <= 1400


def test_one_of_twelve(ledger):
    found = [
        (a, item) for a, item in team_alerts(ledger, "one-of-twelve.csv") if a.series == "rater"
    ]
    assert {alert.raters[0] for alert, _ in found} == {"r3"} and 2500 <= found[0][1] <= 3500
    assert {alert.shifted_rater for alert in ledger.drift().alerts} - {None} == {"r3"}


def test_topics_in_order(new_ledger, write):
    assert team_alerts(new_ledger(), "topics-in-order.csv")[0][0].observation == 2109
    by_topic = write("team.toml", (CASES / "teams/rubric.toml").read_text() + 'topic = "topic"\n')
    assert team_alerts(new_ledger(), "topics-in-order.csv", by_topic, tags=["topic"]) == []


@pytest.mark.parametrize("motions", [["redo", "suspend"], ["suspend", "redo"]])
def test_the_work_of_one_of_twelve_is_redone(ledger, motions):
    """What to expect is read from the file. The new rater includes a third of the items."""
    with (CASES / "teams/one-of-twelve.csv").open() as file:
        said = defaultdict(dict)
        for row in csv.DictReader(file):
            said[row["item"]][row["rater"]] = row["decision"]
    alerts = [alert for alert, _ in team_alerts(ledger, "one-of-twelve.csv")]
    first = rule(ledger, motions[0], next(a.id for a in alerts if a.shifted_rater))
    rule(ledger, motions[1], first.case)
    case = f"case-{1 + motions.index('redo')}"

    taken = {card.item for card in ledger.cards(case=case, status="pending")}
    assert taken == set([item for item in said if "r3" in said[item]][-430:])
    assert ledger.acting_as("new").next_task().item in taken
    assert ledger.acting_as("r3").next_task(needed_only=True) is None
    new = {item: "exclude" if int(item[1:]) % 3 else "include" for item in taken}
    ledger.record(
        Rate(rubric="team", item=item, rater="new", scores={"decision": new[item]})
        for item in sorted(taken)
    )

    def status(*labels):
        statuses = {"approved" if label == "include" else "rejected" for label in labels}
        return statuses.pop() if len(statuses) == 1 else "disputed"

    partner = {item: next(v for name, v in said[item].items() if name != "r3") for item in taken}
    now = {item: status(new[item], partner[item]) for item in taken}
    cards = ledger.cards(case=case)
    assert {card.item: card.status for card in cards} == now
    flagged = {card.item for card in cards if any(flag.open for flag in card.flags)}
    assert flagged == {item for item in taken if now[item] == "disputed"}
    changed = sum(now[item] != status(*said[item].values()) for item in taken)
    redo = ledger.dossier(case).redo
    assert (redo.items, redo.waiting, redo.changed) == (430, 0, changed)
