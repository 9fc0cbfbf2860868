"""Whole teams, through the ledger."""

import random
import re
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from benchmarks.teams import JUDGE, Simulation, erring, panels, spot_checks
from tests.adapters.web.client import Client
from tests.support.basics import adopt, open_flags, rate_all, scale_rubric
from tests.support.streams import stream
from verdict_ledger import Conflict, InvalidInput, Rate, Refused, Tag
from verdict_ledger.adapters.web.server import create_app
from verdict_ledger.domain.drift.alerts import ALERTS_STREAM, AlertsClosed

RULE = "[approve]\nlabel = 1\n"
START = datetime(2026, 1, 1, tzinfo=UTC)


def record(ledger, work, start=0, end=None, batch=None):
    commands = []
    for item in range(start, end or len(work.raters)):
        about = {"rubric": "r", "item": f"i{item}", "occurred_at": START + timedelta(days=item)}
        commands.append(Tag(**about, tags={"made": "up"}, create=True))
        for name, label in zip(work.raters[item].tolist(), work.labels[item].tolist(), strict=True):
            kind = "judge" if name == JUDGE else "human"
            commands.append(Rate(**about, rater=name, kind=kind, scores={"label": label}))
    for at in range(0, len(commands), batch or len(commands)):
        ledger.record(commands[at : at + (batch or len(commands))])


def team(ledger, raters, culprit, change=300, error=0.4):
    adopt(ledger, scale_rubric([0, 1], name="r", extra=RULE))
    late = (np.arange(len(raters)) >= change)[:, None]
    return erring(
        np.random.default_rng(1), raters, np.where((raters == culprit) & late, error, 0.04)
    )


@pytest.fixture
def checked_judge(ledger):
    work = team(ledger, spot_checks(np.random.default_rng(1), 450, 20), JUDGE)
    record(ledger, work)
    return work


@pytest.fixture
def trio(ledger):
    return team(ledger, panels(np.random.default_rng(2), 600, 3, 3), "r0")


def test_a_spot_checked_judge_is_caught_named_and_dated(ledger, checked_judge, cli):
    report = ledger.drift()
    alert = next(a for a in report.alerts if a.monitor == "drift")
    assert (alert.series, alert.raters, alert.shifted_rater) == ("rater", [JUDGE, "*"], JUDGE)
    assert datetime.fromisoformat(alert.onset_at) == START + timedelta(days=alert.onset - 1)
    assert [finding.raters for finding in report.findings] == [[JUDGE, "*"]]
    assert len(report.unwatched) == 20 and JUDGE not in [one.rater for one in report.unwatched]
    ledger.seat(JUDGE, "r1", "chair")
    case = ledger.open_case(alert.id)
    assert (case.recused, len(case.alerts)) == ([JUDGE], len(report.alerts))
    shown = cli.run("senate", "show", case.case).out
    assert f"rated on {alert.onset_at[:10]}" in shown
    assert "How often judge differed from each partner, the clearest rise first" in shown
    assert re.search(r"partner +before the onset", shown) and "... and 8 more." in shown
    assert ledger.acting_as("chair").propose(case.case, "suspend").motions[0].rater == JUDGE


def test_drift_counts_a_judges_ratings_since_a_person_last_checked_one(ledger, checked_judge, cli):
    rate_all(ledger, "r", "label", [JUDGE], prefix="new", judge=[1] * 7)
    assert (
        "judge has given 7 ratings under r since a person last checked one" in cli.run("drift").out
    )
    ledger.acting_as("r1").rate("new2", {"label": 1})
    assert [(one.ratings, one.unchecked) for one in ledger.drift().judges] == [(457, 0)]


def test_the_simulation_raises_what_the_ledger_does_however_it_is_fed(ledger, trio):
    def told(alerts):
        keys = ("series", "raters", "monitor", "observation", "score", "cause", "sided", "ranking")
        return sorted(repr([getattr(alert, key) for key in keys]) for alert in alerts)

    record(ledger, trio, batch=53)
    simulation = Simulation(trio)
    simulation.advance(390)
    assert told(ledger.drift().alerts) == told(simulation.advance(600))
    assert {alert.shifted_rater for alert in ledger.drift().alerts} - {None} == {"r0"}
    assert ledger.verify().ok


def test_one_case_takes_all_the_alerts_on_one_rater(ledger, trio):
    record(ledger, trio)
    report = ledger.drift()
    assert len(report.alerts) > 5 and [f.raters for f in report.findings] == [["r0", "*"]]
    ledger.seat("chair")
    assert ledger.open_case(report.alerts[-1].id).alerts == report.alerts


def test_a_rater_called_star_is_still_one_of_a_pair(ledger):
    adopt(ledger, scale_rubric([0, 1]))
    xs, ys = zip(*stream(random.Random(1), 2, (120, 0.1)), strict=True)
    rate_all(ledger, "scale", "label", **{"*": xs, "!": ys})
    [alert] = ledger.drift().alerts
    assert (alert.series, alert.recused, alert.cause) == ("pair", ["!", "*"], "from_start")


@pytest.mark.parametrize(("models", "alerts"), [("aaaaaa", False), ("abcdef", True)])
def test_the_floor_skips_a_rerun_by_the_same_model(ledger, models, alerts):
    adopt(ledger, scale_rubric([0, 1]))
    xs, ys = zip(*stream(random.Random(2), 2, (30, 0.2)), strict=True)
    rate_all(ledger, "scale", "label", A=xs)
    for model in models:
        again = {"rubric": "scale", "rater": "j", "kind": "judge", "model": model}
        ledger.record([Rate(**again, item=f"i{n}", scores={"label": y}) for n, y in enumerate(ys)])
    assert bool(ledger.drift().alerts) == alerts
    if alerts:
        ledger.seat("chair")
        case = ledger.open_case(ledger.drift().alerts[0].id).case
        [period] = ledger.dossier(case).evidence[0].periods
        once = ledger.agreement("scale").coefficients["cohen"]
        assert period.items == 30 < period.observations
        assert period.kappa.high - period.kappa.low == pytest.approx(once.high - once.low, abs=0.03)


def test_a_closing_from_before_pooled_series_settles_those_too(ledger, trio):
    record(ledger, trio)
    pairs = [alert for alert in ledger.drift().alerts if alert.series == "pair"]
    with ledger._session.writing() as work:
        work.append(ALERTS_STREAM, AlertsClosed(alerts=pairs, reason="As the first release did"))
    report = ledger.drift()
    assert not report.findings and {s.series for s in report.series} == {"pair"}
    assert ledger.verify().ok


def test_a_new_closing_closes_only_what_it_lists(ledger, trio):
    record(ledger, trio)
    first, *others = ledger.drift().alerts
    ledger.acknowledge(first.id, reason="Seen")
    assert [alert.id for alert in ledger.drift().alerts if alert.open] == [a.id for a in others]


def test_a_late_alert_shows_at_once_stops_a_stale_vote_and_outlives_the_ruling(ledger, trio):
    record(ledger, trio, end=(end := 345))
    ledger.seat("m1", "m2", "m3")
    case = ledger.open_case(ledger.drift().alerts[0].id).case
    ledger.acting_as("m1").propose(case, "dismiss")
    read = ledger.acting_as("m1").vote(case, True)
    voter = Client(create_app(ledger), ledger.add_user("m2", roles=[]).token)
    form = dict(
        re.findall(
            r'name="(motion|evidence_id)" value="(\w+)"', voter.get(f"/case?case={case}").text
        )
    )
    record(ledger, trio, start=end)

    now = ledger.dossier(case)
    late = [alert.id for alert in now.alerts[len(read.alerts) :]]
    assert late and now.left_open == late and len(now.evidence) == len(now.alerts)
    assert "has grown" in voter.submit(f"/case/vote?case={case}", vote="yes", **form).text
    with pytest.raises(Conflict):
        ledger.acting_as("m2").vote(case, True, evidence_id=read.evidence_id)
    assert ledger.acting_as("m2").vote(case, True, evidence_id=now.evidence_id).ruling
    assert {alert.id for alert in ledger.drift().alerts if not alert.open} == {
        a.id for a in read.alerts
    }
    assert ledger.open_case(late[0]).open


def test_a_blank_suspension_needs_a_named_rater_and_the_web_always_asks(ledger, checked_judge):
    ledger.seat("m1")
    case = ledger.open_case(ledger.drift().alerts[0].id).case
    member = Client(create_app(ledger), ledger.add_user("m1", roles=[]).token)
    assert "Choose whom" in member.submit(f"/case/propose?case={case}", motion="suspend").text
    with pytest.raises(InvalidInput, match="singles out no one"):
        ledger.acting_as("m1").propose(ledger.open_case().case, "suspend")


def test_an_amendment_shows_todays_replay_and_is_credited_to_the_senate(ledger, cli):
    adopt(ledger, scale_rubric([0, 1], extra=RULE))
    rate_all(ledger, "scale", "label", A=[1])
    ledger.seat("m1")
    case, member = ledger.open_case().case, ledger.acting_as("m1")
    stricter = scale_rubric([0, 1], extra=RULE + "[policy]\nmin_ratings = 2")
    member.propose(case, "amend", rubric=stricter)
    rate_all(ledger, "scale", "label", prefix="later", A=[1, 1])
    shown = cli.run("senate", "show", case).out
    assert "replay flips 1 item" in shown and "it flips 3 items" in shown
    member.vote(case, True)
    assert ledger.why("i0").decisions[-1].adopted_by == "the Senate (case-1)"
    assert "m1 adopted" not in cli.run("why", "i0").out
    with pytest.raises(Refused, match="reads as a ruling"):
        ledger.adopt(scale_rubric([0, 1], name="new"), reason="The Senate ruled amend in case-1")


def test_a_topic_that_no_item_has_is_pointed_out(ledger):
    adopt(ledger, scale_rubric([0, 1], extra='[policy]\ntopic = "subject"'))
    rate_all(ledger, "scale", "label", A=[0], B=[1])
    assert "no item had that tag" in ledger.drift().notes[0]


def flagged(ledger):
    return {card.item for card in ledger.cards() if "manual" in open_flags(card)}


def reopen(ledger, case):
    ledger.acting_as("chair").propose(case, "reopen")
    return ledger.acting_as("chair").vote(case, True)


def test_reopening_flags_only_the_named_raters_decisions_and_counts_them(ledger, cli):
    work = team(ledger, panels(np.random.default_rng(3), 1100, 4, 2), "r0", change=700)
    record(ledger, work)
    ledger.seat("chair")
    case = ledger.open_case(ledger.drift().findings[0].alerts[0])
    assert "team" in {alert.series for alert in case.alerts}
    onset = min(a.onset_position for a in case.alerts if "r0" in a.raters)
    first = int(ledger.log(after=onset - 1, limit=1)[0].item[1:])
    settled, *theirs = [f"i{n}" for n in range(first, 1100) if "r0" in work.raters[n]][::-1]
    ledger.reconcile(settled, verdict="approved", reason="Checked")

    at_risk = ledger.dossier(case.case).at_risk
    assert (at_risk.raters, sum(at_risk.statuses.values())) == (["r0"], len(theirs))
    proposed = cli.run("senate", "propose", case.case, "reopen", "--by", "chair").out
    assert f"and flags {len(theirs)} items" in proposed
    ruled = cli.run("senate", "vote", case.case, "yes", "--by", "chair").out
    assert f"and flagged {len(theirs)} items." in ruled and flagged(ledger) == set(theirs)
    ledger.flag("i0", reason="Doubtful")
    assert ledger.dossier(case.case).motions[0].flags == len(theirs)


def test_the_onsets_item_is_at_risk_though_the_named_rater_rated_it_first(ledger, checked_judge):
    alerts = ledger.drift().alerts
    ledger.seat("chair")
    case, onset = ledger.open_case(alerts[0].id).case, min(alert.onset for alert in alerts)
    for evidence in ledger.dossier(case).evidence:
        assert sum(evidence.exposure.statuses.values()) == evidence.to_date.items
    reopen(ledger, case)
    assert flagged(ledger) == {f"i{n}" for n in range(onset - 1, 450)}


@pytest.mark.parametrize("restart", [None, "closing", "version"])
def test_an_alert_from_the_start_puts_its_whole_series_at_risk(ledger, cli, restart):
    adopt(ledger, scale_rubric([0, 1], extra=RULE))
    xs, ys = zip(*stream(random.Random(1), 2, (120, 0.1)), strict=True)
    if restart == "closing":
        rate_all(ledger, "scale", "label", prefix="old", A=xs, B=ys)
        ledger.acknowledge(ledger.drift().alerts[0].id, reason="Retrained")
    elif restart == "version":
        rate_all(ledger, "scale", "label", prefix="old", A=xs, B=xs)
        adopt(ledger, scale_rubric([0, 1], extra=RULE + '[policy]\ntopic = "topic"'))
    rate_all(ledger, "scale", "label", A=xs, B=ys)
    ledger.seat("chair")
    case = ledger.open_case(ledger.drift().findings[0].alerts[0]).case
    shown = cli.run("senate", "show", case).out
    assert "from the start that rest on A or B: 120" in shown and "the onset" not in shown
    reopen(ledger, case)
    assert flagged(ledger) == {f"i{n}" for n in range(120)}


def test_a_closed_case_keeps_a_late_recusal_and_the_alert_that_it_left_open(ledger, cli):
    adopt(ledger, scale_rubric([0, 1], extra=RULE))
    xs, ys = zip(*stream(random.Random(1), 2, (120, 0.1)), strict=True)
    rate_all(ledger, "scale", "label", a=xs, b=ys)
    rate_all(ledger, "scale", "label", prefix="j", b=ys, dee=xs)
    ledger.seat("m1", "m2", "cy")
    case = ledger.open_case(*ledger.drift().findings[0].alerts).case
    ledger.acting_as("cy").propose(case, "dismiss")
    ledger.acting_as("cy").vote(case, True)
    rate_all(ledger, "scale", "label", prefix="k", b=ys, cy=xs)
    late = ledger.acting_as("m1").vote(case, True).left_open
    second = ledger.open_case(*late).case
    ledger.acting_as("m1").propose(second, "dismiss")
    assert [ledger.acting_as(m).vote(second, True).open for m in ("m1", "m2")] == [True, False]

    shown = " ".join(cli.run("senate", "show", case).out.split())
    assert "Recused cy" in shown and f"not closed by this motion: {late[0]}" in shown
    assert "yes cy (voted before being recused, and the vote stands) yes m1 Result" in shown


def test_drift_and_the_pages_lead_to_an_open_case_and_mark_a_suspension(ledger, checked_judge, cli):
    assert "Next: vledger senate open" in (before := cli.run("drift").out)
    assert "has given 0" not in before
    ledger.seat("chair")
    case = ledger.open_case(ledger.drift().alerts[0].id).case
    assert cli.run("drift").out.endswith(f"Next: vledger senate show {case}\n")
    chair = Client(create_app(ledger), ledger.add_user("chair", roles=["admin"]).token)
    overview = chair.get("/overview").text
    assert f'<a href="/case?case={case}">' in overview and "or all so far while" in overview
    assert "The rater “judge” and the people who rated the same items" in chair.get("/senate").text

    ledger.acting_as("chair").propose(case, "suspend")
    page = chair.get(f"/case?case={case}").text
    at_risk = f"{sum(ledger.dossier(case).at_risk.statuses.values())} items"
    assert f"stops judge from rating and reconciling, and flags {at_risk}: each" in page
    assert page.index('href="#motion">Vote yes or no') < page.index('id="motion"')
    assert f"flagged {at_risk}" in cli.run("senate", "vote", case, "yes", "--by", "chair").out
    after = cli.run("drift").out
    assert f"judge is suspended by the ruling in {case}" in after
    assert "judge (suspended) and r1 " in after
