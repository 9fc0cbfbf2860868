import csv
import json

from tests.support.basics import adopt

RUBRIC = """
name = "papers"
[dimensions.decision]
type = "nominal"
labels = ["exclude", "include"]
[dimensions.reason]
type = "nominal"
labels = ["design", "outcome"]
when = { decision = "exclude" }
[dimensions.english]
type = "boolean"
[approve]
decision = "include"
"""
IN = {"decision": "include", "english": True}
OUT = {"decision": "exclude", "reason": "design", "english": True}
CASES = {
    "final-scores": ([OUT, IN], {"scores": {"decision": "include"}}, "approved,include,"),
    "bare-approval": ([OUT, IN], {"verdict": "approved"}, "approved,include,"),
    "bare-rejection": ([OUT, IN], {"verdict": "rejected"}, "rejected,exclude,design"),
    "overruled": ([OUT, OUT], {"verdict": "approved"}, "approved,,"),
    "disputed": ([OUT, IN], None, "disputed,,"),
    "unanimous": ([OUT, OUT], None, "rejected,exclude,design"),
}


def test_an_exported_card_has_no_score_where_its_condition_does_not_hold(ledger, tmp_path):
    adopt(ledger, RUBRIC)
    for item, (ratings, final, _) in CASES.items():
        ledger.submit(item, rubric="papers", text="A paper")
        for rater, scores in zip("ab", ratings, strict=True):
            ledger.acting_as(rater).rate(item, scores)
        if final:
            ledger.reconcile(item, reason="Talked", **final)
    ledger.export("cards", path := tmp_path / "cards.csv")
    rows = list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))
    found = {row["item"]: f"{row['status']},{row['decision']},{row['reason']}" for row in rows}
    assert found == {item: expected for item, (*_, expected) in CASES.items()}
    assert {row["english"].lower() for row in rows} == {"true"}

    ledger.export("history", path := tmp_path / "history.json", rubric="papers")
    [[version]] = json.loads(path.read_text()).values()
    claims = version["review"]["Requirement(s)"]
    reasons = {claim["claim_id"] for claim in claims if "reason" in claim["evidence_quality"]}
    assert "unanimous" in reasons and reasons.isdisjoint({"final-scores", "bare-approval"})
