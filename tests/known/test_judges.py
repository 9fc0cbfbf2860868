"""Real judges, whose error rates were worked out with scikit-learn and statsmodels."""

import pytest

from tests.support.basics import SHARED, adopt, needs_shared

pytestmark = needs_shared
HANNA, PRIMES = SHARED / "data/hanna-coherence", SHARED / "data/llm-drift"


def near(*figures):
    return pytest.approx(dict(zip(("value", "low", "high"), figures, strict=True)), abs=1e-6)


def test_hanna_coherence(cli):
    files = [HANNA / f"{name}.csv" for name in ("people", "items", "beluga")]
    cli.run("import", *files, "--rubric", HANNA / "rubric.toml", "--tag", "system")
    found = cli.json("validate", "--rubric=coherent")
    assert (found["basis"], found["items"], len(found["wrongly_approved"])) == (
        "all",
        1056,
        191 - 168,
    )
    assert found["sensitivity"] == near(0.238636, 0.208622, 0.271488)
    assert found["specificity"]["value"] == pytest.approx(0.934659, abs=1e-6)
    found = cli.json("estimate", "--rubric=coherent", "--group-by=system")
    assert (found["judged"], found["rate"]["value"]) == pytest.approx((191 / 1056, 704 / 1056))
    [gpt] = [group for group in found["groups"] if group["group"] == "GPT-2"]
    assert (gpt["judged"], gpt["rate"]["value"]) == pytest.approx((0.1979, 0.7708), abs=1e-4)
    found = cli.json("estimate", "--rubric=coherent", "--group-by=system", "--against=GPT-2")
    differences = {group["group"]: group["difference"] for group in found["groups"]}
    # People approve 78 of its 96 stories, and 74 of GPT-2's. Newcombe's interval for those
    # counts is -0.074 to 0.156, and splitting by the judge's verdict changes that a little.
    assert differences["GPT-2 (tag)"] == pytest.approx(
        {"value": 4 / 96, "low": -0.074, "high": 0.156}, abs=0.002
    )
    cli.run("import", HANNA / "orca.csv", "--rubric=coherent", "--trial=orca")
    found = cli.json("trial", "show", "orca")
    assert (len(found["flips"]), found["better"], found["worse"]) == (177, 118, 59)


@pytest.mark.parametrize("cause", ["version", "share"])
def test_march_is_certified_and_june_lapses_it(ledger, cli, write, cause):
    adopt(ledger, (PRIMES / "rubric.toml").read_text() + '[approve]\nis_prime = "yes"\n')
    for name in ("truth", "march"):
        cli.run("import", PRIMES / f"{name}.csv", "--rubric=prime", "--in-order")
    made = cli.json("certify", "--rubric=prime", "--min-sensitivity=0.95", "--reason=Checked")
    assert made["sensitivity"] == near(488 / 497, 0.965946, 0.990444)
    assert made["specificity"]["value"] == pytest.approx(352 / 499)
    cli.run("judges", "--check")
    june = (PRIMES / "june.csv").read_text()
    if cause == "share":
        june = june.replace("gpt-4-0613", "gpt-4-0314").replace("\nn", "\nnew-n")
    cli.run("import", write("june.csv", june), "--rubric=prime", "--in-order")
    [judge] = cli.json("judges", "--check", code=3)["judges"]
    assert (judge["certificate"], judge["certificates"][0]["lapse"]["cause"]) == ("lapsed", cause)
    at_risk = (june.count(",yes"), june.count(",no")) if cause == "share" else (0, 0)
    assert (judge["approvals_at_risk"], judge["rejections_at_risk"]) == at_risk
    assert judge["at_risk"] == sum(at_risk)
    assert cli.run("watch", "--once").out.count("certificate.lapsed") == 1
    if cause == "version":
        march = (PRIMES / "march.csv").read_text().replace("\nn", "\nnew-n")
        cli.run("import", write("march-again.csv", march), "--rubric=prime")
        cli.run("judges", "--check")


def test_a_judge_that_drifted_is_not_certified_once_its_alert_is_closed(ledger, cli):
    teams = SHARED / "cases/teams"
    files = [teams / "spot-checked-judge.csv", "--rubric", teams / "rubric.toml"]
    cli.run("import", *files, "--in-order")
    [judge], alerts = ledger.judges().judges, ledger.drift().alerts
    ledger.acknowledge(*(alert.id for alert in alerts), reason="Seen")
    ran = cli.run("certify", "--rubric", judge.rubric, "--reason=Closed", code=1)
    assert "These items have verdicts from before" in ran.err
