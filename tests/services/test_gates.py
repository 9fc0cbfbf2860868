"""A gate or a certificate speaks only for what it was measured on."""

import json
import random
from itertools import chain

import pytest
from statsmodels.stats.proportion import proportion_confint

from tests.adapters.web.client import Client
from tests.adapters.web.reading import words
from tests.support.basics import SCREENING, adopt, refused
from tests.support.judged import LABELS, items, judged, numbers_in, truth, votes
from verdict_ledger import Content, Refused, Submit
from verdict_ledger.adapters.web.server import create_app

ALL = range(100)
R = "screening"
either_sample = pytest.mark.parametrize("balance", [None, "judge"])


@pytest.fixture(autouse=True)
def a_judge(ledger):
    adopt(ledger, SCREENING)
    ledger.record(items(ALL) + votes("judge", judged(ALL)))


def audit(ledger, name="audit", people=truth, **options):
    drawn = numbers_in(ledger.open_round(name, rubric=R, **{"sample": 60} | options))
    ledger.record(votes("ann", people(drawn)))
    return drawn


def rejected(numbers):
    return dict.fromkeys(numbers, False)


def second_night(numbers):
    text = Content(text="Another answer")
    return [Submit(rubric=R, item=f"i{n}", content=text, tags={"night": "2"}) for n in numbers]


@either_sample
def test_new_text_under_old_ids_has_no_figure_until_it_has_its_own_sample(ledger, cli, balance):
    audit(ledger, balance=balance)
    first, then = ledger.estimate(R, round="audit", min=0.2), ledger.position()
    assert first.gates[0].result == "passed"
    ledger.record(second_night(ALL) + votes("judge", rejected(ALL)))

    asked = ["--rubric", R, "--round=audit"]
    ran = cli.run("estimate", *asked, "--where=night=2", "--min=0.2", "--json", code=4)
    found = json.loads(ran.out)
    assert (found["frame"], found["beyond"]) == (0, 100)
    assert (found["judged"], found["rate"]) == (None, {"value": None, "low": 0, "high": 1})
    assert "go beyond those that round audit was drawn from" in ran.err
    for where in ([], ["--where=night=2"]):
        cli.run("estimate", *asked, *where, "--min=0.2", code=4)
        cli.run("validate", *asked, *where, "--min-sensitivity=0.2", code=4)
    cli.run("certify", *asked, "--where=night=2", "--reason=x", code=4)
    with refused(Refused, "0.0% of the 100 others"):
        ledger.certify(R, round="audit", reason="x", min_sensitivity=0.2)

    grouped = ledger.estimate(R, round="audit", group_by="night")
    assert [(group.group, group.rate) for group in grouped.groups] == [(None, first.rate)]
    assert ledger.estimate(R, round="audit", min=0.2, as_of=then) == first
    lead = Client(create_app(ledger), ledger.add_user("lead", roles=["admin"]).token)
    for page in ("rates", "validation"):
        shown = words(lead.get(f"/judges/{page}?rubric={R}&round=audit&where=night=2"))
        assert "too little data (0.0% to 100.0%)" in shown and "go beyond those that" in shown

    audit(ledger, "night-2", rejected, where={"night": "2"})
    cli.run("estimate", "--rubric", R, "--round=night-2", "--min=0.2", code=3)


@either_sample
@pytest.mark.parametrize("change", ["added", "judged", "revised", "tagged"])
def test_a_rate_passes_no_gate_for_items_beyond_its_frame(ledger, balance, change):
    drawn = audit(ledger, balance=balance, where={"arm": "a"}, sample=40)
    # The other arm is not chosen, so its changes do not matter. Nor do tags on the same text.
    ledger.record(items([101]) + second_night([1]))
    ledger.tag(f"i{drawn[0]}", {"checked": "yes"})
    before = ledger.estimate(R, round="audit", min=0.1)
    assert (before.beyond, before.gates[0].result) == (0, "passed")
    if change == "tagged":
        ledger.tag("i3", {"arm": "a"})
    else:
        n = min(set(ALL[::2]) - set(drawn)) if change == "revised" else 100
        ledger.record(second_night([n]) if change == "revised" else items([n]))
        ledger.record(votes("judge", {} if change == "added" else {n: True}))
    found = ledger.estimate(R, round="audit", min=0.1)
    assert (found.beyond, found.gates[0].result, found.rate) == (1, "unsettled", before.rate)
    assert [caution.code for caution in found.cautions] == ["beyond"]
    # Error rates carry over to items that look alike, since that is what a certificate is for.
    assert ledger.certify(R, round="audit", reason="Fine", min_sensitivity=0.3).ratings == 40


def test_new_verdicts_on_ids_with_no_text_are_beyond_the_frame(ledger, cli, write):
    def night(number, approves):
        rows = [f"n{n},judge,judge,m1,{LABELS[approved]}" for n, approved in approves.items()]
        table = write(f"{number}.csv", "\n".join(["item,rater,kind,model,decision", *rows]))
        cli.run("import", table, "--rubric", R, "--tag=text=none", f"--tag=night={number}")

    night(1, truth(range(50)))
    drawn = ledger.open_round("audit", rubric=R, where={"text": "none"}, sample=20, balance="judge")
    for item, approves in zip(drawn.items, truth(numbers_in(drawn)).values(), strict=True):
        ledger.acting_as("ann").rate(item, {"decision": LABELS[approves]}, rubric=R)
    gate = ["estimate", "--rubric", R, "--round=audit", "--min=0.1"]
    cli.run(*gate)
    night(2, rejected(range(50)))
    assert cli.json(*gate, "--where=night=2", code=4)["beyond"] == 20


def test_other_frames_that_the_chosen_items_outgrow(ledger):
    audit(ledger, "approvals", status="approved", sample=30)
    audit(ledger, "named", items=[f"i{n}" for n in range(50)], sample=40)
    ledger.record(votes("bo", truth(ALL)))

    def results():
        rounds = ("approvals", "named", None)
        return [ledger.estimate(R, round=name, min=0.1).gates[0].result for name in rounds]

    ledger.record(items([100]))
    assert results() == ["passed", "passed", "unsettled"]
    ledger.record(votes("judge", {100: True}) + votes("bo", {100: True}))
    assert results() == ["unsettled", "passed", "passed"]


def test_mending_the_mistakes_in_a_sample_does_not_change_its_figures(ledger):
    drawn = audit(ledger, sample=96)
    before, wrong = ledger.validate(R, round="audit"), [n for n in drawn if n % 23 == 0]
    ledger.record(second_night(wrong) + votes("judge", truth(wrong)) + votes("ann", truth(wrong)))
    ledger.record(votes("bo", truth(wrong)))
    assert wrong and ledger.validate(R, round="audit").strata == before.strata
    assert ledger.certify(R, round="audit", reason="Fine").ratings == 96


@either_sample
def test_a_later_sample_of_a_version_has_wider_intervals(ledger, cli, balance):
    # With one stratum, a rate's lower bound is Wilson's, drawn in by the finite correction.
    def lower_bound(alpha):
        return 1 - (1 - proportion_confint(50, 50, alpha, "wilson")[0]) * 0.5**0.5

    def approved(numbers):
        return dict.fromkeys(numbers, True)

    ledger.record(votes("judge", approved(ALL)))
    for name in ("first", "second"):
        audit(ledger, name, approved, sample=50, balance=balance)
    first, second = (ledger.estimate(R, round=name, min=0.93) for name in ("first", "second"))
    assert (first.confidence, second.confidence) == (0.95, 0.99)
    assert [first.rate.low, second.rate.low] == pytest.approx(
        [lower_bound(0.05), lower_bound(0.01)], abs=1e-4
    )
    assert [first.gates[0].result, second.gates[0].result] == ["passed", "unsettled"]
    ran = cli.run("estimate", "--rubric", R, "--round=second", "--min=0.93", code=4)
    assert "99% intervals" in ran.out
    assert f"a new sample of {50 + second.gates[0].more_labels}" in ran.err

    new = range(100, 200)
    ledger.record(items(new) + votes("judge", judged(new), model="m2"))
    for name, confidence in (("third", 0.95), ("fourth", 0.99)):
        audit(ledger, name, balance="judge")
        assert ledger.certify(R, round=name, reason="Fine").confidence == confidence


def test_rejections_are_at_risk_too(ledger, cli):
    ledger.record(votes("judge", {n: n < 7 for n in ALL}) + votes("ann", rejected(range(90, 100))))
    assert "90 decisions at risk: 7 approvals and 83 rejections" in cli.run("judges").out
    [found] = ledger.judges(at_risk=True).judges
    assert sorted(found.at_risk_items) == sorted(f"i{n}" for n in range(90))


def carry(ledger, case, motion, **options):
    ledger.propose(case, motion, reason="Agreed", **options)
    ledger.vote(case, True)


def test_a_suspended_judge_is_not_certified(ledger):
    ledger.record(votes("ann", truth(ALL)) + votes("judge", truth(ALL), model="m2", trial="next"))
    ledger.certify(R, reason="Fine")
    ledger.seat("lead")
    carry(ledger, ledger.open_case(reason="Doubts").case, "suspend", rater="judge")
    for trial in (None, "next"):
        with refused(Refused, "suspended by the Senate in case-1"):
            ledger.certify(R, trial=trial, reason="Fine")
    carry(ledger, ledger.open_case(reason="No more").case, "reinstate", rater="judge")
    assert ledger.certify(R, trial="next", reason="Fine").trial == "next"


def test_verdicts_from_before_an_alerts_onset_certify_nothing(ledger):
    chance, steady, drifted = random.Random(1), range(100, 300), range(300, 500)
    ledger.record(items(steady) + votes("judge", judged(steady)))
    ledger.record(chain(*(votes("abc"[n % 3], truth([n])) for n in range(300))))
    ledger.open_round("before", rubric=R, sample=100)
    ledger.record(votes("judge", judged(range(300)), trial="same"))
    # It errs as often in each direction, so its share of approvals gives nothing away.
    for_each = (
        items([n])
        + votes("judge", {n: chance.random() < 0.4 if chance.random() < 0.7 else approves})
        + votes("abc"[n % 3], {n: approves})
        for n, approves in truth(drifted).items()
    )
    ledger.record(chain(*for_each))
    alerts = ledger.drift().alerts
    assert "judge" in {alert.shifted_rater for alert in alerts}
    ledger.seat("lead")
    carry(ledger, ledger.open_case(*(alert.id for alert in alerts)).case, "recalibrate")

    for evidence in ({}, {"round": "before"}, {"trial": "same"}):
        with refused(Refused, "These items have verdicts from before that"):
            ledger.certify(R, reason="The case is closed", **evidence)
    later = range(500, 540)
    ledger.record(second_night(later) + votes("judge", judged(later)) + votes("a", truth(later)))
    ledger.certify(R, where={"night": "2"}, reason="Checked since")
    assert [ledger.why(f"i{n}").certificates[0].covered for n in (499, 500)] == [False, True]
    ledger.record(votes("judge", judged(range(540)), model="m2"))
    assert ledger.certify(R, reason="A new version").in_force


def test_the_table_shows_the_ties_that_the_values_allow_for(ledger, cli):
    ledger.record(votes("ann", truth(ALL)) + votes("bo", rejected([1, 5, 6])))
    shown = " ".join(cli.run("validate", "--rubric", R).out.split())
    # The judge approves 38 of the 40 that Ann does, and 3 others. Bo ties three of the 38.
    assert "tied or unfinished" in shown and "approved 41 35 3 3" in shown
    assert "The values assume that people will split them" in shown
