import random
from itertools import chain

import pytest
from sklearn.metrics import recall_score

from tests.adapters.web.client import Client
from tests.support.basics import SCREENING, adopt, refused, scale_rubric
from tests.support.judged import LABELS, items, judged, numbers_in, truth, votes
from verdict_ledger import NotCertified, NotFound, RecordFailure, Refused
from verdict_ledger.adapters.web.server import create_app

ALL = range(400)
R = "screening"


@pytest.fixture(autouse=True)
def a_judge(ledger):
    adopt(ledger, SCREENING)
    ledger.record(items(ALL) + votes("judge", judged(ALL)))


def audit(ledger, name="audit", **options):
    drawn = numbers_in(ledger.open_round(name, rubric=R, **{"sample": 100} | options))
    ledger.record(votes("ann", truth(drawn)))
    return drawn


def standing(ledger, **options):
    [found] = ledger.judges(**options).judges
    return found


def test_a_balanced_sample_is_weighted_back_to_its_frame_as_it_was_drawn(ledger):
    drawn = audit(ledger, balance="judge", where={"arm": "a"})
    approved = sum(judged(ALL[::2]).values())
    weights = [
        (approved if approves else 200 - approved) / 50 for approves in judged(drawn).values()
    ]
    people, judge = list(truth(drawn).values()), list(judged(drawn).values())
    found = ledger.validate(R, round="audit")
    assert (found.basis, found.frame, found.items, found.where) == (
        "random",
        200,
        100,
        {"arm": "a"},
    )
    assert [found.specificity.value, found.sensitivity.value] == pytest.approx(
        recall_score(people, judge, sample_weight=weights, average=None)
    )
    assert sorted(found.missed + found.wrongly_approved) == sorted(
        f"i{n}" for n in drawn if n % 23 == 0
    )

    ledger.record(items(range(400, 450)) + votes("judge", dict.fromkeys(range(0, 450, 3), True)))
    ledger.tag("i1", {"arm": "a"})
    ledger.tag("i2", {"arm": "b"})
    ledger.submit(f"i{drawn[0]}", rubric=R, text="Revised")
    assert ledger.validate(R, round="audit").strata == found.strata


def test_only_the_latest_version_counts_and_its_failures_count_against_it(ledger):
    ledger.record(votes("ann", truth(ALL)) + votes("judge", truth(range(100)), model="m2"))
    clean = ledger.validate(R)
    assert (clean.model, clean.basis, clean.items, clean.unjudged, clean.missed) == (
        "m2",
        "all",
        100,
        300,
        [],
    )
    failed = {"rubric": R, "rater": "judge", "failure": "refused", "detail": "No"}
    ledger.record(
        [RecordFailure(item=f"i{n}", model=m, **failed) for n, m in ((100, "m2"), (105, "m1"))]
    )
    found = ledger.validate(R)
    assert (found.failures, found.sensitivity.value, found.specificity) == (1, 1, clean.specificity)
    assert found.sensitivity.low < clean.sensitivity.low


def test_gates_and_their_exit_codes(ledger, cli):
    check = ["validate", "--rubric", R]
    assert "too little data" in cli.run(*check).out
    cli.run(*check, "--min-sensitivity=0", code=4)
    ledger.open_round("few", rubric=R, sample=5)
    audit(ledger)
    assert "no gate passes" in cli.run(*check, "--min-sensitivity=0.1", code=4).err
    cli.run("certify", "--rubric", R, "--reason=x", code=4)
    cli.run(*check, "--round=audit", "--min-sensitivity=0.6", "--min-specificity=0.6")
    cli.run("estimate", "--rubric", R, "--round=audit", "--min=0.7", code=3)
    cli.run("estimate", "--rubric", R, "--min=70", code=1)
    ledger.record(votes("bob", truth(ALL)))
    assert "more labels would settle it" in cli.run(*check, "--min-sensitivity=0.94", code=4).err
    cli.run("certify", "--rubric", R, "--reason=x", "--min-sensitivity=0.999", code=3)
    cli.run("judges", "--check", code=3)
    assert standing(ledger).certificate == "none"


def test_each_group_has_its_own_strata(ledger):
    ledger.record(votes("ann", {n: n % 2 == 0 or v for n, v in truth(ALL).items()}))
    found = ledger.estimate(R, group_by="arm", against="b")
    assert [(g.group, g.rate.value, g.difference and g.difference.value) for g in found.groups] == [
        ("a", 1, pytest.approx(0.6)),
        ("b", pytest.approx(0.4), None),
    ]
    assert found.judged == sum(judged(ALL).values()) / 400
    with refused(NotFound, "Its values: a and b"):
        ledger.estimate(R, group_by="arm", against="c")


def test_what_certifies_nothing(ledger):
    audit(ledger, "by-status", status="approved")
    with refused(Refused, "chosen by status or by ids"):
        ledger.certify(R, round="by-status", reason="x")
    audit(ledger)
    ledger.record(items(range(400, 700)) + votes("judge", dict.fromkeys(range(400, 700), True)))
    with refused(Refused, "100.0% of the 300 others"):
        ledger.certify(R, round="audit", reason="x")
    ledger.record(
        votes("judge", dict.fromkeys(range(50), True), model="yes") + votes("bob", truth(range(50)))
    )
    with refused(Refused, "none of these items"):
        ledger.certify(R, reason="x")
    with refused(Refused, "nothing to measure"):
        ledger.validate(
            R,
            round=ledger.open_round("far", rubric=R, items=["i99"], sample=1).round,
            where={"arm": "a"},
        )
    adopt(ledger, scale_rubric([1, 2]))
    with refused(Refused, "no approval rule"):
        ledger.validate("scale")


def test_a_certificate_covers_its_versions_ratings_with_its_tags_and_earlier_ones_too(ledger, cli):
    ann = Client(create_app(ledger), ledger.add_user("ann").token)
    drawn = numbers_in(ledger.open_round("audit", rubric=R, sample=40, where={"arm": "a"}))
    for n, approves in truth(drawn).items():
        ann.call("rate", rubric=R, item=f"i{n}", scores={"decision": LABELS[approves]})
    alone = {f"i{n}" for n in ALL if n not in drawn}
    assert set(standing(ledger, at_risk=True).at_risk_items) == alone
    made = [ledger.certify(R, round="audit", reason="Fine", min_specificity=0.3) for _ in "12"]
    assert made[0] == made[1] and made[0].blind and made[0].position == ledger.position()
    assert set(standing(ledger, at_risk=True).at_risk_items) == {i for i in alone if int(i[1:]) % 2}
    assert "200 decisions at risk" in cli.run("judges", "--check", code=3).err
    assert "only for items with other tags" in cli.run("why", "i1").out

    ledger.record(items([400, 402]) + votes("judge", {400: True}, model="m2"))
    assert "from m1 to m2" in standing(ledger).reason
    ledger.record(votes("judge", {402: True}))
    covered = [ledger.why(f"i{n}").certificates[0].covered for n in (0, 400, 402)]
    assert covered == [True, False, True]
    assert standing(ledger, as_of=made[0].position).certificate == "valid"
    assert not ledger.why("i0", as_of=made[0].position - 1).certificates[0].covered
    assert [(n.type, n.subject) for n in ledger.watch(once=True)] == [
        ("certificate.lapsed", str(made[0].position))
    ]
    assert (
        ledger.check_receipt(ledger.receipt("i0"), key=ledger.checkpoint().key).why.certificates
        == []
    )


def test_a_new_rule_lapses_it_and_a_new_policy_does_not(ledger):
    audit(ledger)
    ledger.certify(R, round="audit", reason="Fine")
    adopt(ledger, SCREENING + "[policy]\nflag_gap = 1\n")
    assert (standing(ledger).certificate, standing(ledger).at_risk) == ("valid", 0)
    adopt(ledger, SCREENING.replace('decision = "include"', 'decision = "exclude"'))
    assert standing(ledger).certificate == "lapsed" and standing(ledger).at_risk > 100
    assert ledger.certify(R, round="audit", reason="Under the new rule").in_force
    adopt(ledger, 'description = "New words"\n' + SCREENING)
    with refused(Refused, "judge --stale"):
        ledger.certify(R, round="audit", reason="Again")


def test_a_trials_certificate_waits_for_its_version(ledger):
    audit(ledger)
    ledger.record(votes("judge", truth(ALL), model="m2", trial="next"))
    with pytest.raises(NotCertified):
        ledger.certify(R, trial="next", reason="With no sample")
    assert not ledger.certify(R, trial="next", round="audit", reason="Better").in_force
    for model, state in (("m1", "none"), ("m2", "valid"), ("m1", "lapsed")):
        ledger.record(votes("judge", {0: True}, model=model))
        assert standing(ledger).certificate == state


def test_an_old_sample_cannot_undo_a_lapse(ledger):
    audit(ledger)
    ledger.certify(R, round="audit", reason="Fine")
    new = range(400, 600)
    ledger.record(items(new) + votes("judge", dict.fromkeys(new, True)))
    assert (standing(ledger).certificates[0].lapse.cause, standing(ledger).at_risk) == (
        "share",
        200,
    )
    with refused(Refused, "drawn before this version's certificate lapsed"):
        ledger.certify(R, round="audit", reason="Again")


def answers(ledger, as_of=None):
    asked = [
        ledger.judges(at_risk=True, as_of=as_of),
        ledger.rounds(as_of=as_of),
        ledger.trial("t", as_of=as_of),
    ]
    asked += [
        ledger.validate(R, round="audit", as_of=as_of),
        ledger.estimate(R, group_by="arm", as_of=as_of),
    ]
    return [
        *asked,
        ledger.why("i405", as_of=as_of),
        ledger.agreement(R, round="second", as_of=as_of),
    ]


@pytest.mark.parametrize("seed", range(2))
def test_an_alert_lapses_it_at_one_position_however_the_log_was_batched(
    ledger, new_ledger, tmp_path, seed
):
    chance = random.Random(seed)
    ledger.record(chain(*(votes(chance.choice("abc"), truth([n])) for n in ALL)))
    ledger.open_round("audit", rubric=R, sample=100, balance="judge")
    certified = ledger.certify(R, round="audit", reason="Fine").position
    ledger.open_round("second", rubric=R, items=["i1", "i2"], again=True)
    ledger.record(votes("judge", truth(range(50)), trial="t"))
    # It errs as often in each direction, so its share of approvals gives nothing away.
    work = [
        items([n])
        + votes("judge", {n: (chance.random() < 0.4) if chance.random() < 0.6 else approves})
        + votes(chance.choice("abc"), {n: approves})
        for n, approves in truth(range(400, 700)).items()
    ]
    seen = {}
    while work:
        size = chance.choice([3, 20, 60]) + 6 * (not seen)
        ledger.record(chain(*work[:size]))
        work, seen[ledger.position()] = work[size:], answers(ledger)
    ledger.close_round("audit")
    lapse = standing(ledger).certificates[0].lapse
    assert lapse.cause == "alert" and certified < lapse.position

    def named(position):
        return any(
            a.shifted_rater == "judge" and a.monitor != "floor"
            for a in ledger.drift(as_of=position).alerts
        )

    assert (named(lapse.position - 1), named(lapse.position)) == (False, True)
    for position in (min(seen), max(seen)):
        assert answers(ledger, position) == seen[position]
    assert ledger.verify().ok and ledger.rebuild().corrected == 0
    ledger.backup(tmp_path / "b")
    (copy := new_ledger()).restore(tmp_path / "b")
    assert answers(copy) == answers(ledger)
    with refused(Refused, "names judge"):
        ledger.certify(R, reason="Despite it")


def misses(ledger):
    ledger.record(votes("ann", truth(ALL)))
    return [int(item[1:]) for item in ledger.validate(R).missed]


def codes(found):
    return {caution.code for caution in found.cautions}


@pytest.mark.parametrize("way", ["again", "revise", "retract", "ask again"])
def test_taking_the_judges_mistakes_away_does_not_raise_its_lower_bound(ledger, way):
    missed, before = misses(ledger), ledger.validate(R)
    if way == "again":
        ledger.open_round("second", rubric=R, items=[f"i{n}" for n in missed], again=True)
    if way in ("again", "ask again"):
        ledger.record(votes("judge", truth(missed)))
    for n in missed:
        if way == "revise":
            ledger.submit(f"i{n}", rubric=R, text="Revised")
        elif way == "retract":
            ledger.retract(f"i{n}", rubric=R, rater="judge", reason="Wrong")
    found = ledger.validate(R)
    assert (found.frame, found.withdrawn, found.failures) == (400, len(missed), 0)
    assert missed and found.sensitivity.low <= before.sensitivity.low + 1e-12
    assert "withdrawn" in codes(found)
    assert ledger.verify().ok


def test_a_verdict_on_new_text_or_before_any_check_takes_the_old_ones_place(ledger):
    ledger.record(votes("judge", {0: True}))
    missed = misses(ledger)
    assert 0 not in missed
    ledger.submit(f"i{missed[0]}", rubric=R, text="Revised")
    ledger.record(votes("judge", truth(missed[:1])) + votes("ann", truth(missed[:1])))
    found = ledger.validate(R)
    assert (found.withdrawn, len(found.missed), codes(found)) == (0, len(missed) - 1, set())


def test_doubts_about_the_peoples_labels_are_told(ledger):
    misses(ledger)
    ledger.record(votes("ann", {1: False}))
    assert codes(ledger.validate(R)) == {"corrected"}
    ledger.open_round("second", rubric=R, items=["i2"], again=True)
    ledger.record(votes("judge", judged([2])) + votes("ann", truth([2])))
    assert codes(ledger.validate(R)) == {"corrected", "rated_again"}
    adopt(ledger, 'description = "Other words"\n' + SCREENING)
    assert {"reworded", "outdated"} <= codes(ledger.validate(R))


def test_later_labels_that_refute_a_certificate_are_shown_with_it(ledger):
    ledger.record(votes("ann", truth(ALL)) + items(range(400, 500)))
    assert ledger.certify(R, reason="Audited", min_sensitivity=0.85).unjudged == 100
    assert "leaves out 100 items" in standing(ledger).reason and not standing(ledger).cautions
    later = range(400, 500)
    ledger.record(votes("ann", dict.fromkeys(later, True)))
    ledger.record(votes("judge", {n: n % 5 < 2 for n in later}))
    [caution] = standing(ledger).cautions
    # Of 160 + 100 that people approved, the judge missed 8 + 60.
    assert f"sensitivity at {192 / 260:.1%}" in caution


def test_ties_are_among_the_labels_that_a_gate_waits_for(ledger):
    ledger.record(votes("ann", truth(ALL)) + votes("bo", {n: n % 5 >= 2 for n in range(60)}))
    [gate] = ledger.validate(R, min_sensitivity=0.85).gates
    assert (gate.result, gate.more_labels) == ("unsettled", 60)


def test_a_misspelt_gate_is_refused_by_the_api(ledger):
    admin = Client(create_app(ledger), ledger.add_user("lead", roles=["admin"]).token)
    reply = admin.get("/api/v1/validate?rubric=screening&where=arm=a&min-sensitivity=0.9")
    assert reply.status_code == 422 and "min_sensitivity" in reply.text
