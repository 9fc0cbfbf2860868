"""`compare`, and gates on the judge's opinion."""

import pytest
from statsmodels.stats.proportion import proportion_confint

from tests.adapters.web.client import Client
from tests.domain.releases.test_differences import bonett_and_price
from tests.support.basics import SCREENING, adopt, refused
from tests.support.nights import R, answers, label, night, ratings
from verdict_ledger import InvalidInput, NotFound, RecordFailure, Refused
from verdict_ledger.adapters.web.server import create_app

FIRST, BETTER, WORSE = range(60), range(2, 80), range(35)
GATE = ["--rubric", R, "--min-difference", "-0.05"]


@pytest.fixture
def nights(ledger):
    adopt(ledger, SCREENING)
    for system, good in {"one": FIRST, "two": BETTER, "three": WORSE}.items():
        night(ledger, system, good)


@pytest.fixture
def certified(ledger, nights):
    label(ledger, ledger.open_round("audit", rubric=R, sample=60).items)
    ledger.certify(R, round="audit", reason="Checked")


def compare(ledger, old="one", new="two", **options):
    return ledger.compare(old, new, rubric=R, **options)


def codes(found):
    return [caution.code for caution in found.cautions]


def bounds(rates):
    return pytest.approx((rates.difference.low, rates.difference.high))


def test_a_better_night_passes_and_a_worse_one_fails_with_its_inputs(cli, certified):
    found = cli.json("compare", "one", "two", *GATE, "--judged")
    assert (found["inputs"], found["judged"]["old"], found["judged"]["new"]) == (100, 0.6, 0.78)
    assert (found["worse"], found["better"]) == (["q0", "q1"], [f"q{n}" for n in range(60, 80)])
    assert found["answers"]["q0"] == {"old": ["one/q0"], "new": ["two/q0"]}
    interval = found["judged"]["difference"]
    assert (interval["low"], interval["high"]) == pytest.approx(bonett_and_price(20, 2, 100))
    ran = cli.run("compare", "two", "three", *GATE, "--judged", code=3)
    assert "Worse on 45 inputs" in ran.out
    assert "q35, q36" in ran.out
    assert "its upper bound is below -5 points" in ran.err
    # The default gate is on people's labels, so the judge alone cannot pass it.
    assert "--round audit" in cli.run("compare", "one", "two", *GATE, code=4).out


def test_the_judges_opinion_passes_no_gate_without_a_valid_certificate(ledger, cli, certified):
    before = ledger.position()
    ledger.revoke_certificate(R, reason="The key was wrong")
    for pair in (("one", "two"), ("two", "three")):
        ran = cli.run("compare", *pair, *GATE, "--judged", code=4)
        assert "No valid certificate covers 200 of the 200 verdicts" in ran.out
    cli.run("estimate", "--rubric", R, "--where=system=two", "--min=0.5", "--judged", code=4)
    cli.run("compare", "one", "two", *GATE, "--judged", "--as-of", before)


def test_a_certificate_for_other_systems_does_not_cover_tonights(ledger, nights):
    both = ledger.open_round("audit", rubric=R, where={"system": ["one", "two"]}, sample=60)
    label(ledger, both.items)
    assert ledger.certify(R, round="audit", reason="Checked").where == {"system": ["one", "two"]}
    assert compare(ledger).certified
    found = compare(ledger, "two", "three", min_difference=-1, judged=True)
    assert found.gates[0].obstacle == "uncertified"
    assert "certified only for items with other tags" in found.cautions[-1].text


@pytest.mark.parametrize("swap", [{"model": "m2"}, {"prompt_id": "v2"}])
def test_a_swapped_judge_is_named_whichever_way_the_answers_went(ledger, cli, certified, swap):
    for system, good in {"up": range(95), "down": range(5)}.items():
        night(ledger, system, good, **swap)
        ran = cli.run("compare", "one", system, *GATE, "--judged", code=4)
        named = "m2" if "model" in swap else "m1 with the prompt v2"
        assert f"one by m1; {system} by {named}." in ran.out
        assert "different versions of the judge" in ran.err
    arrived = [(one.system, one.new_judge) for one in ledger.systems(R)]
    assert arrived[2:] == [("three", False), ("up", True), ("down", False)]


def test_a_failed_or_missing_call_counts_against_the_gate(ledger, certified):
    ledger.record(answers("four", FIRST) + ratings("judge", "four", FIRST, range(20, 100)))
    failure = {"rubric": R, "rater": "judge", "failure": "no_reply", "detail": "Down"}
    ledger.record([RecordFailure(item=f"four/q{n}", **failure) for n in range(15)])
    found = compare(ledger, "one", "four", min_difference=-0.05, judged=True)
    assert (found.sides[1].failures, found.sides[1].unjudged) == (15, 5)
    assert found.judged.difference.value == 0
    assert found.judged.difference.low == pytest.approx(bonett_and_price(0, 20, 100)[0])
    assert (found.gates[0].result, found.worse) == ("unsettled", [])
    rate = ledger.estimate(R, where={"system": "four"}, min=0.45, judged=True)
    assert rate.opinion.low == pytest.approx(proportion_confint(40, 100, method="wilson")[0])
    assert rate.gates[0].result == "unsettled"


def test_a_rate_on_the_judges_opinion_has_wilsons_interval(cli, certified):
    ask = ["estimate", "--rubric", R, "--judged", "--min=0.6", "--where"]
    found = cli.json(*ask, "system=two")["opinion"]
    wilson = proportion_confint(78, 100, method="wilson")
    assert (found["low"], found["high"]) == pytest.approx(wilson)
    cli.run(*ask, "system=three", code=3)
    cli.run(*ask, "system=one", code=4)


def test_peoples_labels_overrule_a_judge_that_the_new_answers_fool(ledger, cli, nights):
    ledger.record(answers("sly", range(10)) + ratings("judge", "sly", range(95)))
    either = ["--where=system=one", "--where=system=sly"]
    drawn = cli.json("round", "open", "both", "--rubric", R, *either, "--sample=120")
    assert (drawn["frame"], drawn["where"]) == (200, {"system": ["one", "sly"]})
    cli.run("compare", "one", "sly", *GATE, "--round=both", code=4)
    label(ledger, drawn["items"])
    found = cli.json("compare", "one", "sly", *GATE, "--round=both", code=3)
    assert found["judged"]["difference"]["low"] > 0
    assert found["corrected"]["old"] == pytest.approx(0.6)
    assert ledger.verify().ok


def test_each_night_may_bring_its_own_round(ledger, nights):
    for system, balance in {"one": "judge", "two": None}.items():
        options = {"where": {"system": system}, "sample": 50, "balance": balance}
        label(ledger, ledger.open_round(system, rubric=R, **options).items)
    assert compare(ledger, round="one").corrected is None
    found = compare(ledger, round=["one", "two"])
    # The judge is always right here, so each stratum's labels are all alike.
    assert (found.corrected.old, found.corrected.new) == pytest.approx((0.6, 0.78))
    assert [(side.round, side.labels) for side in found.sides] == [("one", 50), ("two", 50)]


def test_labels_that_someone_chose_correct_nothing(ledger, nights):
    chosen = [f"{system}/q{n}" for system in ("one", "two") for n in range(40)]
    label(ledger, ledger.open_round("picked", rubric=R, items=chosen).items)
    found = compare(ledger, round="picked", min_difference=-1)
    assert (found.corrected, found.gates[0].result) == (None, "unsettled")


@pytest.mark.parametrize("mended", ["answers", "verdicts"])
def test_mending_what_the_sample_found_does_not_flatter_the_rest(ledger, nights, mended):
    ledger.record(answers("sly", range(10)) + ratings("judge", "sly", range(100)))
    drawn = ledger.open_round("both", rubric=R, where={"system": ["one", "sly"]}, sample=100).items
    label(ledger, drawn)
    before = compare(ledger, "one", "sly", round="both").corrected
    caught = [n for n in range(10, 100) if f"sly/q{n}" in drawn]
    if mended == "answers":
        ledger.record(answers("sly", caught, caught) + ratings("judge", "sly", caught, caught))
        label(ledger, [f"sly/q{n}" for n in caught])
    else:
        ledger.record(ratings("judge", "sly", (), caught))
    after = compare(ledger, "one", "sly", round="both").corrected
    assert after == before if mended == "verdicts" else after.difference.low < -0.3


def test_people_alone_can_compare_two_systems(ledger):
    adopt(ledger, SCREENING)
    for system, good in {"one": FIRST, "two": BETTER}.items():
        ledger.record(answers(system, good) + ratings("ann", system, good))
    found = compare(ledger, min_difference=0)
    assert (found.judged, found.worse, found.gates[0].result) == (None, ["q0", "q1"], "passed")
    assert bonett_and_price(20, 2, 100) == bounds(found.corrected)


def test_what_cannot_be_paired_is_counted_and_too_few_pairs_pass_nothing(ledger, cli, certified):
    night(ledger, "short", range(200), range(91, 105))
    ledger.submit("loose", rubric=R, text="Good", tags={"System": "short"})
    found = compare(ledger, "one", "short")
    assert (found.inputs, [side.unpaired for side in found.sides]) == (9, [91, 6])
    assert codes(found)[:2] == ["too_little_data", "unpaired"]
    assert "too little data" in cli.run("compare", "one", "short", *GATE, "--judged", code=4).err
    night(ledger, "other", (), range(200, 220))
    assert cli.json("compare", "one", "other", *GATE, code=4)["inputs"] == 0


@pytest.mark.parametrize(("answered", "result"), [(30, "unsettled"), (99, "passed")])
def test_a_night_that_was_cut_short_does_not_pass_on_what_it_reached(
    ledger, certified, answered, result
):
    night(ledger, "cut", range(85), range(100 - answered, 100))
    found = compare(ledger, "one", "cut", min_difference=0, judged=True)
    assert (found.judged.difference.low > 0, found.gates[0].result) == (True, result)
    # More inputs than the old system had are no fault of the new one.
    assert (
        compare(ledger, "cut", "two", min_difference=-0.6, judged=True).gates[0].result == "passed"
    )


def test_other_questions_under_the_same_ids_pass_nothing(ledger, cli, certified):
    easier = answers("easy", range(90))
    for n, one in enumerate(easier):
        one.content = one.content.model_copy(update={"query": f"Another question {n}"})
    ledger.record(easier + ratings("judge", "easy", range(90)))
    ran = cli.run("compare", "one", "easy", *GATE, "--judged", code=4)
    assert "The query differs on 100 inputs, such as q0" in ran.out


def test_a_round_that_cannot_serve_is_named(ledger, cli, nights):
    chosen = {"where": {"system": "two"}, "sample": 30}
    label(ledger, ledger.open_round("approved", rubric=R, status="approved", **chosen).items)
    ledger.open_round("first", rubric=R, where={"system": "one"}, sample=30)
    ran = cli.run("compare", "one", "two", *GATE, "--round=first", "--round=approved", code=4)
    assert "Not used: the round approved." in ran.out
    assert "round open NAME --rubric screening --where system=two --sample N" in ran.out


def test_only_the_judges_of_these_two_systems_are_a_choice(ledger, nights):
    ledger.record(ratings("second", "three", FIRST, model="m2"))
    assert compare(ledger).judge == "judge"
    with refused(InvalidInput, "several judges"):
        compare(ledger, new="three")
    assert compare(ledger, new="three", judge="Second").sides[0].unjudged == 100


def test_slips_are_named(ledger, nights):
    with refused(NotFound, "no system 'tow'.*Did you mean 'two'.*three, two and one"):
        compare(ledger, new="tow")
    with refused(NotFound, "no system 'two'"):
        compare(ledger, as_of=150)
    with refused(InvalidInput, "Both systems are 'one'"):
        compare(ledger, new=" one")
    with refused(InvalidInput, "from -1 to 1, such as -0.05"):
        compare(ledger, min_difference=-5)
    with refused(InvalidInput, "--judged needs --min-difference"):
        compare(ledger, judged=True)
    with refused(NotFound, "no item of evidence has one.*--system"):
        ledger.compare("one", "two", rubric="evidence")
    adopt(ledger, SCREENING.replace('"screening"', '"bare"').partition("[approve]")[0])
    with refused(Refused, "no approval rule"):
        ledger.compare("one", "two", rubric="bare")


def test_each_interface_submits_under_a_system_and_compares(ledger, cli):
    adopt(ledger, SCREENING)
    client = Client(create_app(ledger), ledger.add_user("feed", roles=["pipeline", "admin"]).token)
    cards = [
        vars_of(ledger.submit("q1", rubric=R, text="A", system="org/a").card),
        cli.json("submit", "q1", "--rubric", R, "--text=B", "--system=b")["card"],
        client.call("submit", rubric=R, item="q1", text="C", system="c").json()["card"],
    ]
    for system, card in zip(("org/a", "b", "c"), cards, strict=True):
        assert (card["item"], card["tags"]) == (f"{system}/q1", {"input": "q1", "system": system})
    again = ledger.submit("q1-b", rubric=R, text="D", system="b", tags={"input": "q1"})
    assert (again.card.tags["input"], again.card.text_kind) == ("q1", "answer")
    with refused(InvalidInput, "has the tag system=c"):
        ledger.submit("q2", rubric=R, text="E", system="b", tags={"system": "c"})
    for name in "bc":
        ledger.open_round(name, rubric=R, where={"system": name}, sample=1)
    asked = {"old": "b", "new": "c", "rubric": R, "round": ["b", "c"]}
    found = client.get("/api/v1/compare", params=asked).json()
    assert found == cli.json("compare", "b", "c", "--rubric", R, "--round=b", "--round=c")
    assert [(side["items"], side["round"]) for side in found["sides"]] == [(2, "b"), (1, "c")]
    either = client.get("/api/v1/cards", params={"where": ["system=b", "system=c"]}).json()
    assert [card["item"] for card in either["entries"]] == ["b/q1", "b/q1-b", "c/q1"]


def vars_of(card):
    return {"item": card.item, "tags": card.tags}


def test_compare_and_a_judged_estimate_report_progress_to_the_end(ledger, nights, monkeypatch):
    monkeypatch.setattr("verdict_ledger.core.progress.ITEMS_AT_ONCE", 60)
    monkeypatch.setattr("verdict_ledger.core.progress.PAGE", 60)
    steps = []
    compare(ledger, progress=lambda *step: steps.append(step))
    assert steps == [(60, 200), (100, 200), (160, 200), (200, 200)]
    steps.clear()
    ledger.estimate(R, min=0.5, judged=True, progress=lambda *step: steps.append(step))
    assert steps == [(done, 300) for done in range(60, 301, 60)]
