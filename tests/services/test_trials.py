import csv
import io
import random

import pytest

from tests.adapters.web.client import Client
from tests.support.basics import ROOT, SCREENING, adopt, refused
from tests.support.judged import items, judged, numbers_in, truth, votes
from tests.support.model_server import Reply, checks_sums
from tests.support.random_rubrics import values_of
from tests.support.random_team import RUBRIC, Team
from verdict_ledger import Conflict, InvalidInput, JudgeError, Rate, RecordFailure, Refused
from verdict_ledger.adapters.web.server import create_app

LOOSER = ROOT / "examples/sums-reworded.toml"


@pytest.fixture
def sums(ledger, model, write):
    model.will_say(checks_sums)
    head = "".join((ROOT / "examples/sums.csv").read_text().splitlines(True)[:61])
    ledger.import_files(write("sums.csv", head), rubric=ROOT / "examples/sums.toml")
    ledger.judge("sums", model="m")


def test_a_replay_with_a_trial_predicts_what_adoption_and_stale_then_do(ledger, cli, sums):
    ledger.acting_as("ann").rate("sum-1", {"correct": False})
    plain = ledger.replay(LOOSER)
    assert (plain.flips, plain.reworded) == ([], 61)
    assert "61 ratings were given under other words" in cli.run("replay", LOOSER).out
    ledger.judge("sums", model="m", trial="looser", candidate=LOOSER)
    ledger.submit("late", rubric="sums", text="1 + 1 = 2")
    replay, before = ledger.replay(LOOSER, trial="looser"), ledger.cards()
    assert (replay.trial.items, replay.trial.uncovered, replay.reworded) == (60, 0, 1)

    ledger.seat("lead")
    ledger.propose(case := ledger.open_case().case, "amend", rubric=LOOSER, trial="looser")
    assert "takes the place of judge on 60 items" in cli.run("senate", "show", case).out
    assert ledger.dossier(case).replay_now["totals"]["flips"] == len(replay.flips) > 5
    ledger.vote(case, True)
    assert ledger.judge("sums", model="m", dry_run=True).stale == 60
    assert [ledger.judge("sums", model="m", stale=True).judged for _ in "12"] == [60, 0]
    assert [(f.item, f.before, f.after) for f in replay.flips] == [
        (old.item, old.status, new.status)
        for old, new in zip(before, ledger.cards(), strict=True)
        if old.status != new.status
    ]
    assert "version 1 of the rubric, and version 2 decides" in cli.run("why", "sum-1").out
    rows = csv.DictReader(io.StringIO(cli.run("export", "--format=ratings").out.lstrip("\ufeff")))
    assert [
        (r["rater"], r["rubric_version"], r["superseded"], r["prompt_tokens"], r["reason:correct"])
        for r in rows
        if r["item"] == "sum-1"
    ] == [
        ("judge", "1", "true", "700", "Added up"),
        ("ann", "1", "false", "", ""),
        ("judge", "2", "false", "700", "Added up"),
    ]


def test_an_interrupted_trial_resumes_and_pays_for_nothing_twice(ledger, model, sums):
    model.will_say(Reply(status=401))
    with pytest.raises(JudgeError):
        ledger.judge("sums", model="typo", trial="next", concurrency=1)
    model.will_say(*[checks_sums] * 25, Reply(status=401))
    with pytest.raises(JudgeError):
        ledger.judge("sums", model="n", trial="next", concurrency=1)
    model.will_say(checks_sums)
    model.requests.clear()
    assert [ledger.judge("sums", model="n", trial="Next").judged for _ in "12"] == [35, 0]
    for other, cause in [
        ({"model": "o"}, "the model n"),
        ({"temperature": 1}, "other settings"),
        ({"candidate": LOOSER}, "another version"),
    ]:
        with refused(Conflict, f"already a trial 'next', with {cause}"):
            ledger.judge("sums", **{"model": "n", "trial": "next"} | other)
    assert len(model.requests) == 35


def test_a_trial_that_does_not_fit_is_refused(ledger, sums, write):
    ledger.judge("sums", model="n", trial="t", limit=1)
    wider = write("w.toml", LOOSER.read_text() + '[dimensions.neat]\ntype = "boolean"\n')
    with refused(Refused, "does not fit this rubric: it did not rate neat"):
        ledger.replay(wider, trial="t")
    with refused(Refused, "it is of rubric sums, not evidence"):
        ledger.validate("evidence", trial="t")
    with refused(Refused, "named screening, not sums"):
        ledger.judge("sums", model="n", trial="u", candidate=write("s.toml", SCREENING))
    with refused(InvalidInput, "--candidate needs --trial"):
        ledger.judge("sums", model="n", candidate=LOOSER)
    for rows, cause in [
        ("nope,j,,true", "a trial adds none"),
        ("sum-1,j,human,true", "only a judge's"),
    ]:
        with refused(InvalidInput, cause):
            ledger.import_files(
                write("t.csv", f"item,rater,kind,correct\n{rows}\n"), rubric="sums", trial="u"
            )
    assert [trial.trial for trial in ledger.trials()] == ["t"]


def test_the_test_needs_all_items_or_a_simple_random_round(ledger):
    adopt(ledger, SCREENING)
    every = range(400)
    ledger.record(
        items(every) + votes("judge", judged(every)) + votes("judge", truth(every), trial="t")
    )
    balanced = ledger.open_round("b", rubric="screening", sample=200, balance="judge")
    ledger.record(votes("ann", truth(numbers_in(balanced))))
    ledger.record(votes("judge", truth(numbers_in(balanced)), trial="only-those"))
    for name in ("t", "only-those"):
        assert (ledger.trial(name).p_value, ledger.trial(name).worse) == (None, 0)
        assert ledger.validate("screening", trial=name).basis == "convenience"
    drawn = numbers_in(ledger.open_round("s", rubric="screening", sample=200))
    ledger.record(votes("bob", truth(drawn)))
    wrong = sum(n % 23 == 0 for n in drawn)
    assert (ledger.trial("t").tested, ledger.trial("t").p_value) == (
        [wrong, 0],
        pytest.approx(2 / 2**wrong),
    )
    ledger.record(votes("cat", truth(every)))
    assert (ledger.trial("t").better, ledger.trial("t").p_value) == (18, pytest.approx(2 / 2**18))


def test_a_blind_rater_sees_no_trial(ledger, sums):
    ledger.judge("sums", model="n", trial="secret")
    ann = Client(create_app(ledger), ledger.add_user("ann").token)
    assert ann.call("rate", rubric="sums", item="sum-1", scores={"correct": True}).is_success
    for path in ("/why", "/api/v1/why"):
        assert "secret" not in ann.get(path, params={"item": "sum-1"}).raise_for_status().text
    for path in ("receipt?item=sum-1", "trials", "rounds", "judges", "validate?rubric=sums"):
        assert ann.get(f"/api/v1/{path}").status_code == 403


def figures(ledger):
    ledger.export("ratings", file := io.BytesIO())
    found = [
        ledger.cards(),
        ledger.queue(),
        ledger.drift(),
        ledger.summary().rubrics,
        ledger.judges().judges,
    ]
    return found, file.getvalue(), ledger.agreement(RUBRIC)


@pytest.mark.parametrize("seed", range(3))
def test_a_trial_changes_no_status_flag_figure_or_alert(ledger, seed):
    team = Team(ledger, chance := random.Random(seed))
    while not team.versions[-1].get("approve") or len(team.items) < 54:
        team.step()
    before, specs = figures(ledger), team.versions[-1]["dimensions"].items()
    for item in chance.choices(team.items, k=60):
        about = {"rubric": RUBRIC, "item": item, "rater": "judge", "trial": chance.choice("tu")}
        about["revision"] = ledger.card(item).revision
        scores = {name: chance.choice(values_of(spec)) for name, spec in specs}
        failure = RecordFailure(**about, failure="refused", detail="No")
        ledger.record([chance.choice([failure, *[Rate(**about, kind="judge", scores=scores)] * 4])])
    assert sum(trial.items for trial in ledger.trials()) > 20
    assert figures(ledger) == before
    assert ledger.verify().ok
