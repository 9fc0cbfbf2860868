"""Redoing a rater's work, from the ruling to the report of how it ended."""

import random
from datetime import UTC, datetime

import pytest

from benchmarks.sharing import Clock
from tests.support.basics import SCREENING, adopt, rate_all, refused, scale_rubric
from tests.support.careless import TWO_NEEDED, careless_rater, rule
from tests.support.drifting import certified_judge
from tests.support.judged import items, truth, votes
from tests.support.traffic import counting_traffic
from verdict_ledger import InvalidInput, NotFound, Refused


def ids(cards):
    return {card.item for card in cards}


def since_the_onset(ledger):
    """From the log: the items that have a rating at or after the onset of Dee's own alerts."""
    own = [a for a in ledger.drift().alerts if a.series != "team" and "dee" in a.people]
    onset = min(alert.onset_position for alert in own)
    return {entry.item for entry in ledger.log(after=onset - 1) if "scores" in entry.data}


def right_votes(rater, names):
    return votes(rater, truth(sorted(int(name[1:]) for name in names)))


def test_a_suspension_then_a_redo_and_every_report_of_how_it_ended(ledger, cli):
    alert = careless_rater(ledger)
    ledger.reconcile("i199", verdict="rejected", reason="Read it again")
    ledger.acting_as("dee").reconcile("i195", verdict="rejected", reason="I am sure")
    taken = since_the_onset(ledger) - {"i199"}
    before = {card.item: card.status for card in ledger.cards() if card.item in taken}
    right = {name: "approved" if int(name[1:]) % 5 < 2 else "rejected" for name in taken}
    count, changed = len(taken), sum(before[name] != right[name] for name in taken)
    assert 60 < count < 100 and changed > 20

    rule(ledger, "suspend", alert.id)
    assert ids(ledger.cards(case="case-1")) == taken - {"i195"}
    shown = cli.run("senate", "show", "case-1").out
    assert f"{count - 1} flagged decisions still wait" in shown and "senate open case-1" in shown
    cli.run("senate", "open", "case-1")
    proposed = cli.run("senate", "propose", "case-2", "redo", "--by=chair").out
    assert f"it closes the case, and retracts {count} ratings by dee" in proposed
    cli.run("senate", "vote", "case-2", "yes", "--by=chair")
    ruled, dossier = ledger.position(), cli.json("senate", "show", "case-2")
    assert dossier["redo"] == {"items": count, "waiting": count, "changed": 0, "not_rated_again": 0}
    assert dossier["left_reconciled"] == [{"item": "i199", "rubric": "screening"}]
    assert {card["item"] for card in cli.json("cards", "--case=2", "--status=pending")} == taken
    assert ledger.cards(flagged=True) == []
    assert "Outcome" not in cli.run("senate", "show", "case-1").out
    assert "It was rejected, and waits for a rating" in cli.run("why", "i195").out

    ledger.record(right_votes("eve", taken - {"i195"}))
    assert ledger.dossier("case-2").redo.waiting == 1
    assert "case.redone" not in [notice.type for notice in ledger.watch(once=True)]
    [last] = ledger.record(right_votes("eve", ["i195"]))
    ending = f"{count} decisions were made again, and {changed} changed"
    assert {c.item: c.status for c in ledger.cards(case="case-2")} == right
    assert ending in ledger.methods().markdown
    assert ending in " ".join(cli.run("senate", "show", "case-2").out.split())
    [note] = ledger.why("i195").redone
    assert note.text.endswith(f"It was rejected, and is now approved. In that case, {ending}.")

    # The notice gives the counts of its own moment, however late it is sent, and is sent once.
    ledger.retract("i195", rater="eve", reason="A slip")
    [notice] = ledger.watch(once=True)
    assert (notice.type, notice.position) == ("case.redone", last.position)
    assert notice.text == f"The work of dee has been redone, as case-2 ruled: {ending}."
    ledger.record(right_votes("eve", ["i195"]))
    assert [*ledger.watch(once=True)] == []
    assert ledger.dossier("case-2", as_of=ruled).redo.waiting == count
    assert ids(ledger.cards(case="case-2", status="pending", as_of=ruled)) == taken
    key = ledger.checkpoint().key
    check = ledger.check_receipt(ledger.receipt("i195"), key=key)
    assert (check.ok, check.status) == (True, "approved")
    assert ledger.verify().ok


def test_a_closed_case_says_which_of_its_decisions_were_never_dealt_with(ledger, cli):
    alert = careless_rater(ledger)
    count = len(since_the_onset(ledger))
    ledger.record(items([200]) + votes("dee", truth([200])))
    rule(ledger, "recalibrate", alert.id)
    ledger.reconcile("i199", verdict="rejected", reason="Read it again")
    # One is decided later on a doubted rating, and one is new work since the ruling.
    ledger.record(items([201]) + votes("dee", truth([201])) + votes("a", truth([200, 201])))
    shown = cli.run("senate", "show", "case-1").out
    assert f"{count} decisions at risk were never dealt with" in shown
    assert shown.endswith("Next: vledger senate open case-1\n")
    ledger.open_case("case-1")
    assert cli.run("senate", "show", "case-1").out.endswith("Next: vledger senate show case-2\n")


def test_an_item_waits_again_if_the_import_of_its_new_rating_is_withdrawn(ledger, write):
    alert = careless_rater(ledger)
    ledger.acting_as("dee").reconcile("i195", verdict="rejected", reason="I am sure")
    rule(ledger, "redo", alert.id)
    ruled = ledger.dossier("case-1").redo
    path = write("eve.csv", "item,rater,decision\ni195,eve,include\n")
    ledger.import_files(path, rubric="screening")
    assert ledger.dossier("case-1").redo.changed == ruled.changed + 1
    ledger.withdraw_import("eve.csv", reason="The wrong file")
    assert ledger.dossier("case-1").redo == ruled and ledger.card("i195").reconciliation is None
    assert ledger.verify().ok


def test_a_closed_case_is_still_shown_after_an_alert_under_a_later_rubric(ledger):
    rule(ledger, "dismiss", careless_rater(ledger).id)
    shown = ledger.dossier("case-1")
    adopt(ledger, scale_rubric([0, 1]))
    rate_all(ledger, "scale", "label", x=[0, 1] * 30, y=[1, 0] * 30)
    assert ledger.drift().alerts[-1].rubric == "scale" and ledger.dossier("case-1") == shown


def test_a_case_on_a_lapse_has_the_judge_asked_again_first(ledger, cli, model):
    certified_judge(ledger, random.Random(1))
    with refused(NotFound, "'judge' has no lapsed certificate"):
        ledger.open_case(lapse="judge")
    ledger.record(items(range(200, 230)))
    ledger.record(votes("judge", dict.fromkeys(range(200, 204), False), model="m2"))
    # A person's later rating does not put a covered verdict in doubt.
    ledger.record(votes("late", truth([0])))
    ledger.seat("chair")
    assert "no certificate covers judge" in cli.run("senate", "open", "--lapse=JUDGE").out
    with refused(Refused, "already before the Senate, in case-1"):
        ledger.open_case(lapse="judge")
    # Nor is the certified version in doubt when it answers again.
    ledger.record(votes("judge", {204: True}))
    assert ledger.dossier("case-1").at_risk.statuses == {"rejected": 4}
    ledger.acting_as("chair").propose("case-1", "redo")
    ledger.acting_as("chair").vote("case-1", True)

    model.will_say(*[{"decision": {"score": "include", "reason": ""}}] * 4)
    assert ledger.judge("screening", model="m1", rater="judge", limit=4).judged == 4
    redo = ledger.dossier("case-1").redo
    assert (redo.items, redo.waiting, redo.changed) == (4, 0, 4)
    # Those four and i204 rest on it alone.
    assert rule(ledger, "suspend", "case-1").motions[-1].flags == 5


def offered(ledger, name, **options):
    task = ledger.acting_as(name).next_task(**options)
    return task and task.item


def retracted_among_others(ledger, lost=1):
    """Ann's ratings of the first items are retracted, which leaves Bob's. 20 others lack one."""
    adopt(ledger, TWO_NEEDED)
    first, every = range(lost), range(lost + 20)
    ledger.record(items(every) + votes("ann", truth(first)) + votes("bob", truth(every)))
    ledger.retract_all(rater="ann", reason="Careless")


def test_an_item_that_lost_a_rating_is_offered_before_all_others_and_before_a_round(ledger):
    retracted_among_others(ledger)
    ledger.open_round("check", rubric="screening", items=["i5"], raters=["cy"])
    assert (offered(ledger, "cy"), offered(ledger, "cy", after="i0")) == ("i0", "i5")
    assert offered(ledger, "di") == "i0"


def test_it_goes_back_to_the_same_person_only_if_nobody_else_could_take_it(ledger):
    def ann_gets_it():
        [can_take] = [r.can_take for r in ledger.progress().raters if r.rater == "ann"]
        gets = offered(ledger, "ann") == "i0"
        assert ledger.acting_as("ann").workload()[0].needed == can_take == 20 + gets
        # She lets go of what she holds.
        ledger.retract_all(rater="ann", reason="Nothing")
        return gets

    retracted_among_others(ledger)
    for name in ("ann", "bob"):
        ledger.add_user(name, roles=["rater"])
    assert ann_gets_it()
    for name in ("cy", "di", "ed"):
        ledger.add_user(name, roles=["rater"])
    ledger.record(items([99]) + votes("ed", truth([99])) + votes("bob", truth([99])))
    ledger.revoke_user("cy")
    ledger.acting_as("di").finish()
    assert not ann_gets_it()
    rule(ledger, "suspend", rater="ed")
    assert ann_gets_it()


@pytest.mark.parametrize("users", [[], ["ann", "bob"]])
def test_people_who_rate_with_no_account_are_of_the_team_too(ledger, users):
    retracted_among_others(ledger, lost=3)
    for name in users:
        ledger.add_user(name, roles=["rater"])
    ledger.record(votes("ann", truth(range(3, 23))) + votes("judge", truth([5])))
    assert offered(ledger, "ann") in ("i0", "i1", "i2")
    ledger.record(votes("cy", truth([5])))
    assert offered(ledger, "ann") is None
    ledger.acting_as("cy").finish()
    assert offered(ledger, "ann") in ("i0", "i1", "i2")


def test_passing_over_ones_own_retracted_items_costs_the_same_however_many(new_ledger):
    def cost(lost):
        retracted_among_others(ledger := new_ledger(), lost)
        ledger.add_user("cy", roles=["rater"])
        with counting_traffic() as traffic:
            assert int(offered(ledger, "ann")[1:]) >= lost
        return traffic

    few, many = cost(40), cost(600)
    assert many.statements == few.statements and many.received < few.received * 1.1


def test_cards_by_rater_since_a_position_or_a_date(new_ledger):
    ledger = new_ledger(clock=(clock := Clock()))
    adopt(ledger, SCREENING)
    clock.now = datetime(2030, 3, 1, 23, 59, 59, tzinfo=UTC)
    ledger.record(items(range(5)) + votes("Ann", truth([0, 1])))
    clock.now = datetime(2030, 3, 2, tzinfo=UTC)
    _, third, _, _ = ledger.record(votes("ann", truth([2, 3, 4])) + votes("bob", truth([0])))

    def found(**options):
        return "".join(card.item[1] for card in ledger.cards(rater="ANN", **options))

    assert (found(), found(since="2030-03-01"), found(since="2030-03-03")) == ("01234", "01234", "")
    assert found(since="2030-03-02") == found(since="2030-03-02 00:00 UTC") == "234"
    assert (found(since=third.position), found(since=0, offset=1, limit=2)) == ("34", "12")
    assert (found(since=third.position, as_of=third.position), found(as_of=1)) == ("3", "")
    with refused(NotFound, "'anne' has rated nothing in this ledger. Did you mean 'Ann'"):
        ledger.cards(rater="anne")
    with refused(NotFound, "no case 'case-1'. Cases: none"):
        ledger.cards(case="case-1")
    with refused(InvalidInput, "goes only with"):
        ledger.cards(since=1)
    with refused(InvalidInput, "cannot be 'March'"):
        ledger.cards(rater="ann", since="March")


def test_a_later_rubric_version_is_no_outcome_of_an_earlier_redo(ledger):
    rule(ledger, "redo", careless_rater(ledger).id)
    taken = ids(ledger.cards(case="case-1"))
    ledger.record(right_votes("eve", taken))
    outcome = ledger.dossier("case-1").redo
    assert (outcome.items, outcome.waiting, outcome.not_rated_again) == (len(taken), 0, 0)

    definition = ledger.rubric("screening").definition
    three = definition.policy.model_copy(update={"min_ratings": 3})
    rule(ledger, "amend", rubric=definition.model_copy(update={"policy": three}))

    assert {card.status for card in ledger.cards(case="case-1")} == {"pending"}
    assert ledger.dossier("case-1").redo == outcome
    assert "waits" not in ledger.why("i195").redone[0].text
    assert ledger.verify().ok


def test_a_second_redo_leaves_the_outcome_of_the_first(ledger):
    rule(ledger, "redo", careless_rater(ledger).id)
    taken = ids(ledger.cards(case="case-1"))
    ledger.record(right_votes("dee", taken))
    outcome = ledger.dossier("case-1").redo

    rule(ledger, "redo", "case-1")

    assert ledger.dossier("case-2").redo.waiting == len(taken)
    assert outcome.waiting == 0 and ledger.dossier("case-1").redo == outcome


def test_a_redo_says_when_the_remaining_ratings_decide_alone(ledger, cli):
    alert = careless_rater(ledger)
    definition = ledger.rubric("screening").definition
    one = definition.policy.model_copy(update={"min_ratings": 1})
    ledger.adopt(definition.model_copy(update={"policy": one}), reason="One is enough")
    rule(ledger, "redo", alert.id)
    taken = sorted(ids(ledger.cards(case="case-1")))

    def outcome():
        return " ".join(cli.run("senate", "show", "case-1").out.split())

    assert f"{len(taken)} decisions were made again (on the remaining ratings, with no" in outcome()
    ledger.record(right_votes("eve", taken[5:]))
    assert "made again (5 on the remaining ratings, with no new one)" in outcome()
    ledger.record(right_votes("eve", taken[:5]))
    assert "remaining ratings" not in outcome()
