import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.basics import adopt, open_flags, rate_all, scale_rubric
from tests.support.streams import stream
from verdict_ledger import Content, ImportRefused, InvalidInput, NotFound, Rate, Refused, Submit
from verdict_ledger.domain.governance import Governance
from verdict_ledger.projections.drift.blinded import without_totals

RULE = "[approve]\nlabel = 1\n"
TWO_NEEDED = scale_rubric([0, 1], extra=RULE + "[policy]\nmin_ratings = 2")
MEMBERS = ["m1", "m2", "m3"]


def lenient_judge(ledger, length=330, *, judge_first=False):
    """A person and a judge, whose model changes at item 250 to one that approves everything."""
    adopt(ledger, scale_rubric([0, 1], extra=RULE))
    people, judges = [], []
    for index, (x, y) in enumerate(stream(random.Random(5), 2, (length, 0.9))):
        about = {"rubric": "scale", "item": f"i{index}"}
        model, y = ("old", y) if index < 250 else ("new", 1)
        judges.append(
            [
                Submit(**about, content=Content(text=f"Item {index}")),
                Rate(**about, rater="judge", kind="judge", model=model, scores={"label": y}),
            ]
        )
        people.append([Rate(**about, rater="A", scores={"label": x})])
    steps = judges + people if judge_first else [j + p for j, p in zip(judges, people, strict=True)]
    ledger.record([command for step in steps for command in step])
    return ledger.drift().alerts


@pytest.fixture
def case(ledger):
    alerts = lenient_judge(ledger)
    ledger.seat(*MEMBERS, "A")
    return ledger.open_case(alerts[0].id).case


def carry(ledger, case, motion, **options):
    ledger.acting_as("m1").propose(case, motion, **options)
    ledger.acting_as("m1").vote(case, True)
    return ledger.acting_as("m2").vote(case, True)


def flagged_by_hand(ledger):
    return {card.item for card in ledger.cards() if "manual" in open_flags(card)}


def test_a_case_gathers_the_pairs_alerts_and_recuses_its_raters(ledger, case):
    [view] = ledger.senate().cases
    assert sorted(alert.monitor for alert in view.alerts) == ["drift", "floor"]
    assert (view.electorate, view.recused) == (MEMBERS, ["A"])
    with pytest.raises(Refused, match="already before the Senate, in case-1"):
        ledger.open_case(view.alerts[1].id)


@pytest.mark.parametrize("judge_first", [False, True])
def test_the_dossier_points_at_the_change_of_model(ledger, cli, judge_first):
    alert = lenient_judge(ledger, judge_first=judge_first)[0]
    ledger.seat("m1")
    evidence = ledger.dossier(ledger.open_case(alert.id).case).evidence[0]
    [change] = evidence.judge_changes
    assert (change.rater, change.before, change.after) == ("judge", "old", "new")
    assert alert.onset + change.from_onset == 251
    assert (evidence.before.observations, evidence.to_date.observations) == (
        alert.onset - 1,
        331 - alert.onset,
    )
    assert evidence.since.kappa.high < evidence.before.kappa.low
    assert all(len(set(found.labels)) == 2 for found in evidence.disagreements)
    assert evidence.exposure.resting_on == {"A and judge": 331 - alert.onset}
    assert "judge changed model from old to new" in cli.run("senate", "show", "case-1").out


def test_a_carried_motion_closes_the_alerts_restarts_the_series_and_survives_a_rebuild(
    ledger, case
):
    evidence = ledger.dossier(case).evidence[0]
    view = carry(ledger, case, "recalibrate", reason="Re-read the guide")
    assert (view.open, view.ruling, view.motions[0].reason) == (
        False,
        "recalibrate",
        "Re-read the guide",
    )
    report = ledger.drift()
    assert report.alerts == view.alerts
    assert ([a.open for a in report.alerts], report.series[0].observations) == ([False, False], 0)
    assert ledger.rebuild().corrected == 0
    rate_all(ledger, "scale", "label", ["judge"], prefix="j", A=[0, 1] * 30, judge=[1, 0] * 30)
    assert [(a.monitor, a.onset) for a in ledger.drift().alerts if a.open] == [("floor", 31)]
    assert ledger.dossier(case).evidence[0].to_date == evidence.to_date
    assert ledger.verify().ok


def test_an_alert_raised_while_the_case_is_open_is_ruled_on_with_it(ledger):
    [alert] = lenient_judge(ledger, 275)
    ledger.seat(*MEMBERS)
    case = ledger.open_case(alert.id).case
    rate_all(ledger, "scale", "label", ["judge"], prefix="j", A=[0, 1] * 30, judge=[1] * 60)
    carry(ledger, case, "dismiss")
    assert [alert.open for alert in ledger.drift().alerts] == [False, False]


def test_a_motion_fails_when_a_majority_is_out_of_reach_and_another_may_follow(ledger, case):
    ledger.acting_as("m1").propose(case, "dismiss")
    assert ledger.acting_as("m1").vote(case, False).motions[0].result is None
    view = ledger.acting_as("m2").vote(case, False)
    assert (view.open, view.motions[0].result) == (True, "failed")
    with pytest.raises(Refused, match=r"It has already failed: 0 of 3.* open for another motion"):
        ledger.acting_as("m3").vote(case, True)
    assert carry(ledger, case, "dismiss").ruling == "dismiss"
    # A voter who read the first motion is told of that one.
    with pytest.raises(Refused, match=r"It has already failed"):
        ledger.acting_as("m3").vote(case, True, motion=view.motions[0].position)


def test_half_is_not_a_majority(ledger):
    ledger.seat("m1", "m2", "m3", "m4")
    case = ledger.open_case().case
    assert carry(ledger, case, "dismiss").open
    ledger.acting_as("m3").vote(case, False)
    assert ledger.acting_as("m4").vote(case, False).motions[0].result == "failed"


def test_votes_that_are_refused(ledger, case):
    def refused(by, message):
        with pytest.raises(Refused, match=message):
            ledger.acting_as(by).vote(case, True)

    refused("m1", "No motion")
    ledger.acting_as("m1").propose(case, "dismiss")
    with pytest.raises(Refused, match="still before"):
        ledger.acting_as("m2").propose(case, "reopen")
    ledger.seat("late")
    ledger.acting_as("m1").vote(case, True)
    refused("stranger", "not a member")
    refused("A", "recused")
    refused("late", "not in its electorate")
    refused("m1", "already voted")
    ledger.acting_as("m2").vote(case, True)
    refused("m3", "It has already carried: 2 of 3 voted yes")
    with pytest.raises(NotFound, match="no case"):
        ledger.vote("case-9", True)
    with pytest.raises(InvalidInput):
        ledger.vote(case, "no")


def test_reopen_flags_what_was_rated_since_the_onset(ledger, case):
    onset = min(alert.onset for alert in ledger.drift().alerts)
    carry(ledger, case, "reopen")
    assert flagged_by_hand(ledger) == {f"i{index}" for index in range(onset - 1, 330)}


def test_a_flag_from_a_ruling_is_credited_to_the_senate_and_no_other_is(ledger, case):
    carry(ledger, case, "reopen")
    assert ledger.why("i329").events[-1].summary.startswith("The Senate (case-1) flagged it")
    assert ledger.card("i329").flags[-1].case == ledger.log()[-1].data["case"] == "case-1"
    with pytest.raises(Refused, match="reads as a ruling"):
        ledger.flag("i0", reason="The Senate ruled reopen in case-1")


def test_a_blind_member_is_not_told_how_many_items_a_motion_would_flag(ledger, case):
    ledger.acting_as("m1").propose(case, "reopen")
    blind = without_totals(dossier := ledger.dossier(case), lambda item, rubric: False)
    assert dossier.motions[0].flags == sum(dossier.at_risk.statuses.values()) > 0
    assert (blind.motions[0].flags, blind.at_risk) == (None, None)


def test_an_amendment_counts_the_flips_not_shown_and_its_notice_names_the_version(ledger, cli):
    adopt(ledger, scale_rubric([0, 1], extra=RULE))
    rate_all(ledger, "scale", "label", A=[1] * 13)
    ledger.seat(*MEMBERS)
    case = carry(ledger, ledger.open_case().case, "amend", rubric=TWO_NEEDED).case
    assert "... and 3 more." in cli.run("senate", "show", case).out
    assert "amend rubric scale to version 2 carried" in [*ledger.watch(once=True)][-1].text


def test_suspension_refuses_ratings_and_flags_the_decisions_at_risk(ledger, case, write):
    path = write("judged.csv", "item,rater,kind,label\nalone,judge,judge,1\n")
    ledger.import_files(path, rubric="scale")
    carry(ledger, case, "suspend")
    onset = min(alert.onset for alert in ledger.drift().alerts)
    at_risk = {"alone", *(f"i{index}" for index in range(onset - 1, 330))}
    assert (ledger.senate().suspended, flagged_by_hand(ledger)) == (["judge"], at_risk)
    with pytest.raises(Refused, match="suspended by the Senate in case-1"):
        ledger.acting_as("judge").rate("i1", {"label": 1}, kind="judge")
    assert ledger.import_files(path, rubric="scale").ratings.duplicates == 1
    with pytest.raises(ImportRefused, match="suspended"):
        ledger.import_files(path, rubric="scale", run="again")
    second = ledger.open_case().case
    carry(ledger, second, "reinstate")
    ledger.acting_as("m3").vote(second, True)
    assert ledger.acting_as("judge").rate("i1", {"label": 1}, kind="judge").recorded


def judge_alone(ledger, item):
    ledger.submit(item, rubric="scale", text="Seen by no person")
    ledger.acting_as("judge").rate(item, {"label": 1}, kind="judge")


def test_suspension_spares_a_reconciled_item(ledger, case):
    judge_alone(ledger, "open")
    judge_alone(ledger, "settled")
    ledger.reconcile("settled", verdict="approved", reason="Checked")
    carry(ledger, case, "suspend")
    assert flagged_by_hand(ledger) & {"open", "settled"} == {"open"}


def test_suspension_spares_a_rating_from_before_the_onset(ledger):
    adopt(ledger, scale_rubric([0, 1], extra=RULE))
    judge_alone(ledger, "early")
    alerts = lenient_judge(ledger)
    judge_alone(ledger, "late")
    # Events since the onset, so that it is the time of the rating that spares the item.
    ledger.acting_as("B").rate("early", {"label": 1})
    ledger.retract("early", rater="B", reason="A slip")
    ledger.seat(*MEMBERS)
    carry(ledger, ledger.open_case(alerts[0].id).case, "suspend")
    assert flagged_by_hand(ledger) & {"early", "late"} == {"late"}


@pytest.mark.parametrize(
    ("suspended", "rater"), [("ann", "ANN"), ("Ann", "ann"), ("Groß", "GROSS")]
)
def test_a_suspension_holds_in_any_letter_case(suspended, rater):
    governance = Governance()
    governance.suspended[suspended] = "case-1"
    governance.check_not_suspended("bob")
    with pytest.raises(Refused, match="suspended by the Senate in case-1"):
        governance.check_not_suspended(rater)


def test_a_suspended_rater_cannot_rate_a_new_item_in_capitals(ledger, case):
    carry(ledger, case, "suspend")
    ledger.submit("new", rubric="scale", text="Unrated")
    with pytest.raises(Refused, match="suspended by the Senate in case-1"):
        ledger.acting_as("JUDGE").rate("new", {"label": 1}, kind="judge")


def test_nobody_votes_on_their_own_suspension(ledger, case):
    second = ledger.open_case().case
    ledger.acting_as("m1").propose(second, "suspend", rater="A")
    with pytest.raises(Refused, match="recused"):
        ledger.acting_as("A").vote(second, False)


def test_while_a_senate_sits_a_rated_rubric_changes_only_by_amendment(ledger, case):
    rate_all(ledger, "scale", "label", prefix="single", A=[1])
    with pytest.raises(Refused, match="only by vote"):
        adopt(ledger, TWO_NEEDED)
    assert adopt(ledger, scale_rubric([0, 1], name="unrated")).recorded
    view = carry(ledger, case, "amend", rubric=TWO_NEEDED)
    assert [flip["item"] for flip in view.motions[0].replay["flips"]] == ["single0"]
    assert (ledger.card("single0").status, ledger.rubric("scale").version) == ("pending", 2)
    assert "case-1" in ledger.rubric("scale").reason
    assert ledger.verify().ok


def test_an_amendment_lapses_when_its_rubric_moves_on(ledger, case):
    ledger.acting_as("m1").propose(case, "amend", rubric=scale_rubric([0, 1, 2]))
    ledger.acting_as("m1").vote(case, True)
    second = ledger.open_case().case
    carry(ledger, second, "amend", rubric=TWO_NEEDED)
    ledger.acting_as("m3").vote(second, True)
    with pytest.raises(Refused, match="lapsed: rubric scale moved on to version 2"):
        ledger.acting_as("m2").vote(case, True)
    assert ledger.rubric("scale").definition == TWO_NEEDED


@pytest.mark.parametrize("attempt", range(3))
def test_two_deciding_votes_at_once_apply_a_motion_once(ledger, new_ledger, case, attempt):
    ledger.acting_as("m1").propose(case, "amend", rubric=TWO_NEEDED)
    ledger.acting_as("m1").vote(case, True)
    voters = [new_ledger(ledger.name, by=name) for name in ("m2", "m3")]
    assert all(voter.position() for voter in voters)
    with ThreadPoolExecutor(2) as pool:
        votes = [pool.submit(voter.vote, case, True) for voter in voters]
    assert sorted(type(vote.exception()).__name__ for vote in votes) == ["NoneType", "Refused"]
    types = [entry.type for entry in ledger.log()]
    assert (types.count("motion.decided.v1"), ledger.rubric("scale").version) == (1, 2)


def test_unseating_never_lowers_the_bar_and_can_end_a_case(ledger, case):
    ledger.acting_as("m1").propose(case, "dismiss")
    ledger.acting_as("m1").vote(case, True)
    assert ledger.unseat("m2").cases[0].motions[0].result is None
    [view] = ledger.unseat("m3").cases
    assert (view.open, view.ruling, view.motions[0].result) == (False, None, "failed")
    assert ledger.open_case(view.alerts[0].id).electorate == ["m1"]


def test_a_team_of_two_acknowledges_instead(ledger, cli):
    drift, floor = lenient_judge(ledger)
    ledger.seat("A")
    assert "every member is recused" in cli.run("senate", "open", drift.id, code=1).err
    cli.run("drift", "acknowledge", drift.id, "--reason", "The model was rolled back")
    rate_all(ledger, "scale", "label", ["judge"], prefix="j", A=[0, 1] * 30, judge=[1, 0] * 30)
    assert [(alert.id, alert.open) for alert in ledger.drift().alerts] == [
        (drift.id, False),
        (floor.id, True),
    ]
    ledger.seat("m1")
    assert "m1 can vote" in cli.run("drift", "acknowledge", floor.id, "--reason", "No", code=1).err
    assert "no alert" in cli.run("senate", "open", "drift-0", code=1).err
    assert ledger.verify().ok
