"""A certificate's course: other versions, later rounds and revocation."""

import random
from itertools import chain

import pytest

from tests.adapters.web.client import Client
from tests.support.basics import SCREENING, adopt, refused
from tests.support.judged import items, judged, numbers_in, truth, votes
from verdict_ledger import InvalidInput, NotFound, Refused
from verdict_ledger.adapters.web.server import create_app
from verdict_ledger.core.unit_of_work import UnitOfWork

R, FIRST = "screening", range(100)


@pytest.fixture(autouse=True)
def checked(ledger):
    adopt(ledger, SCREENING)
    ledger.record(items(FIRST) + votes("judge", judged(FIRST)) + votes("ann", truth(FIRST)))


def certify(ledger, **options):
    return ledger.certify(R, reason="Fine", **{"min_sensitivity": 0.8} | options)


def certify_as_an_earlier_release(ledger, monkeypatch):
    append = UnitOfWork.append
    with monkeypatch.context() as patch:
        patch.setattr(
            UnitOfWork,
            "append",
            lambda work, stream, e: append(
                work, stream, e.model_copy(update={"follows_version": None})
            ),
        )
        return certify(ledger)


def standing(ledger, **options):
    [found] = ledger.judges(at_risk=True, **options).judges
    return found


def rate(ledger, numbers, model="m1"):
    ledger.record(items(numbers) + votes("judge", judged(numbers), model=model))


def told(ledger):
    return [n for n in ledger.watch(once=True) if n.type.startswith("certificate.")]


def test_one_fallback_call_uncovers_only_its_own_rating(ledger, cli):
    certify(ledger)
    rate(ledger, [100], "fallback")
    away = ledger.position()
    assert "valid again once the certified version answers" in standing(ledger).reason
    rate(ledger, range(101, 110))
    assert (standing(ledger).certificate, standing(ledger).at_risk_items) == ("valid", ["i100"])
    assert standing(ledger, as_of=away).certificates[0].lapse.cause == "version"
    assert "1 decision at risk" in cli.run("judges", "--check", code=3).err
    ledger.record(votes("ann", truth([100])))
    cli.run("judges", "--check")


def test_a_certificate_of_an_earlier_release_lapses_as_it_did(ledger, monkeypatch):
    made = certify_as_an_earlier_release(ledger, monkeypatch)
    assert certify(ledger).position == made.position
    second_night(ledger, balance="judge")
    assert (standing(ledger).certificate, standing(ledger).refuted_by) == ("valid", "n2")
    rate(ledger, [300], "fallback")
    rate(ledger, [301])
    assert standing(ledger).certificate == "lapsed"
    assert sorted(standing(ledger).at_risk_items) == ["i300", "i301"]


def test_fallbacks_give_one_notice_and_a_lasting_switch_gives_another(ledger):
    certify(ledger)
    each = (
        items([n]) + votes("judge", judged([n]), model=f"m{1 + n % 2}") for n in range(100, 131)
    )
    ledger.record(chain(*each))
    assert len(told(ledger)) == 1
    rate(ledger, range(131, 150), "m2")
    assert told(ledger) == []
    rate(ledger, [150], "m2")
    assert [notice.position for notice in told(ledger)] == [ledger.position()]


def test_going_back_to_the_certified_rubric_brings_it_back_but_no_other_adoption_does(ledger):
    certify(ledger)
    adopt(ledger, SCREENING.replace('decision = "include"', 'decision = "exclude"'))
    assert standing(ledger).certificate == "lapsed"
    adopt(ledger, SCREENING)
    assert standing(ledger).certificate == "valid"
    rate(ledger, [100], "m2")
    adopt(ledger, SCREENING + "[policy]\nflag_gap = 1\n")
    assert standing(ledger).certificate == "lapsed"


@pytest.mark.parametrize(("guessing", "state"), [("m2", "valid"), ("m1", "lapsed")])
def test_an_alert_lapses_only_the_version_whose_ratings_raised_it(ledger, guessing, state):
    def check(numbers):
        ledger.record(chain(*(votes("abc"[n % 3], truth([n])) for n in numbers)))

    chance, later = random.Random(0), range(300, 480)
    rate(ledger, range(100, 300))
    check(range(300))
    certify(ledger)
    guesses = {n: chance.random() < 0.4 for n in later}
    ledger.record(items(later) + votes("judge", guesses, model=guessing))
    # Either way, people check those ratings while m2 is answering.
    rate(ledger, [480], "m2")
    check(later)
    assert "judge" in {alert.shifted_rater for alert in ledger.drift().alerts}
    rate(ledger, [481])
    check([481])
    assert standing(ledger).certificate == state and ledger.verify().ok


def second_night(ledger, **options):
    """The judge approves as many as before, but the wrong ones."""
    numbers = range(100, 250)
    ledger.record(items(numbers) + votes("judge", {n: n % 5 > 2 for n in numbers}))
    for n in numbers:
        ledger.tag(f"i{n}", {"night": "2"})
    options = {"where": {"night": "2"}, "sample": 50} | options
    drawn = numbers_in(ledger.open_round("n2", rubric=R, **options))
    before = ledger.position()
    ledger.record(votes("ann", truth(drawn)))
    return range(before + 1, ledger.position() + 1)


@pytest.mark.parametrize("balance", [None, "judge"])
def test_a_later_round_lapses_it_at_the_label_with_which_validate_first_fails(ledger, cli, balance):
    made = certify(ledger)
    labelling = second_night(ledger, balance=balance)
    found = standing(ledger)
    lapse = found.certificates[0].lapse
    assert (lapse.cause, lapse.onset, found.refuted_by) == ("round", made.position, "n2")
    assert lapse.position in labelling and found.at_risk == 100
    assert ledger.why("i0").certificates[0].covered
    assert [notice.position for notice in told(ledger)] == [lapse.position]
    assert standing(ledger, as_of=lapse.position - 1).certificate == "valid"
    assert ledger.validate(R, round="n2", as_of=lapse.position).sensitivity.high < 0.8
    assert "Round n2 puts judge below" in cli.run("judges", "--check", code=3).err
    assert "a later random sample" in cli.run("methods").out


def test_a_round_that_refutes_earlier_ratings_too_leaves_none_covered(ledger):
    ledger.open_round("first", rubric=R, sample=90)
    certify(ledger, round="first")
    second_night(ledger, where=None, sample=120)
    assert not ledger.why("i0").certificates[0].covered
    with refused(Refused, "drawn before this version's certificate lapsed"):
        certify(ledger, round="first", min_sensitivity=0.5)
    assert certify(ledger, round="n2", min_sensitivity=0.01).lapse is None


def test_a_round_that_bears_it_out_or_is_no_fair_sample_lapses_nothing(ledger):
    certify(ledger)
    rate(ledger, range(100, 200))
    for name, options in (("fair", {}), ("rejections", {"status": "rejected"})):
        drawn = numbers_in(ledger.open_round(name, rubric=R, sample=80, **options))
        ledger.record(votes("ann", truth(drawn)))
    missed = [n for n in range(200, 700) if n % 5 < 2][:60]
    ledger.record(items(missed) + votes("judge", dict.fromkeys(missed, False)))
    ledger.open_round("picked", rubric=R, items=[f"i{n}" for n in missed])
    ledger.record(votes("ann", truth(missed)))
    assert standing(ledger).certificate == "valid"


def test_a_revoked_certificate_covers_nothing_until_the_judge_is_certified_again(ledger, cli):
    revoke = ["certify", "--revoke", "--rubric", R, "--reason=Signed by mistake"]
    assert "No judge has been certified" in cli.run(*revoke, code=1).err
    made = certify(ledger)
    rate(ledger, range(100, 110))
    assert "does not go with --round" in cli.run(*revoke, "--round=x", code=2).err
    assert "Its certified judges: judge" in cli.run(*revoke, "--judge=jugde", code=1).err
    assert "leaves 10 decisions at risk" in cli.run(*revoke).out
    end, found = ledger.position(), standing(ledger)
    assert (found.certificate, found.certificates[0].lapse.cause) == ("lapsed", "revoked")
    assert "Signed by mistake" in found.reason and not ledger.why("i0").certificates[0].covered
    assert standing(ledger, as_of=end - 1).at_risk == 0
    [notice] = told(ledger)
    assert notice.subject == str(made.position) and "mistake" not in notice.text
    assert "Nothing was recorded" in cli.run(*revoke).out and ledger.position() == end
    ledger.record(votes("ann", truth(range(100, 110))))
    assert certify(ledger).position > end
    cli.run("judges", "--check")


def test_revoking_takes_an_admin_and_one_judge_and_reaches_a_lapsed_certificate(ledger):
    ledger.record(votes("other", judged(FIRST), kind="judge", model="m9"))
    for judge in ("judge", "other"):
        certify(ledger, judge=judge)
    rate(ledger, [100], "m2")
    with refused(InvalidInput, "several certified judges: judge and other"):
        ledger.revoke_certificate(R, reason="Which?")
    with refused(NotFound, "screening"):
        ledger.revoke_certificate("screning", reason="Misspelt")
    for roles, status in ((["auditor"], 403), (["admin"], 200)):
        user = Client(create_app(ledger), ledger.add_user(roles[0], roles=roles).token)
        reply = user.call("certify/revoke", rubric=R, judge="JUDGE", reason="No")
        assert reply.status_code == status
    covers = {cover.rater: cover.covered for cover in ledger.why("i0").certificates}
    assert covers == {"judge": False, "other": True}


def test_the_course_is_the_same_however_the_log_was_batched(ledger):
    chance, seen, by_others = random.Random(0), {}, set()
    certify(ledger)
    for start in range(100, 260, 20):
        models = {n: chance.choice(["m1"] * 4 + ["m2"]) for n in range(start, start + 20)}
        by_others |= {f"i{n}" for n, model in models.items() if model != "m1"}
        each = (items([n]) + votes("judge", judged([n]), model=m) for n, m in models.items())
        ledger.record(chain(*each))
        found = seen[ledger.position()] = standing(ledger)
        assert set(found.at_risk_items) == by_others
        assert (found.certificate == "valid") == (models[start + 19] == "m1")
    drawn = numbers_in(ledger.open_round("audit", rubric=R, sample=120))
    for start in range(0, 120, 30):
        ledger.record(votes("bo", {n: not truth([n])[n] for n in drawn[start : start + 30]}))
        seen[ledger.position()] = standing(ledger)
    assert ledger.verify().ok and ledger.rebuild().corrected == 0
    assert {position: standing(ledger, as_of=position) for position in seen} == seen
