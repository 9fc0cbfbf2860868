"""What figures, alerts, rounds and exports say after a withdrawal. All the data is synthetic."""

import csv
import io
import json
import os
from contextlib import suppress
from random import Random

import pytest

from tests.support.basics import SCREENING, adopt
from tests.support.careless import careless_rater
from tests.support.judged import LABELS, items, numbers_in, truth, votes
from verdict_ledger import NotFound, Refused
from verdict_ledger.domain.drift.alerts import series_of
from verdict_ledger.domain.drift.observations import TEAM

SEEDS = int(os.environ.get("VLEDGER_TEST_SEEDS", 3))


@pytest.fixture
def load(ledger, write):
    adopt(ledger, SCREENING)

    def load(name, content, **options):
        return ledger.import_files(write(name, content), rubric="screening", **options)

    return load


def table(**approvals):
    """A file of each rater's votes."""
    rows = [(n, name, v) for name, own in approvals.items() for n, v in own.items()]
    return "item,rater,decision\n" + "".join(f"i{n},{r},{LABELS[v]}\n" for n, r, v in sorted(rows))


def papers(numbers):
    return "item,text\n" + "".join(f"i{n},Paper {n}\n" for n in numbers)


def opposite(numbers):
    return {n: not approved for n, approved in truth(numbers).items()}


def caution(found, code="withdrawn"):
    return next((each.text for each in found.cautions if each.code == code), None)


def test_agreement_and_methods_tell_of_ratings_that_were_withdrawn(ledger, load, cli):
    everyone = range(30)
    ledger.record(items(everyone) + votes("a", truth(everyone)) + votes("c", truth(everyone)))
    ledger.open_round("pilot", rubric="screening", items=["i0", "i20", "i21", "i23"])
    load("agreeing.csv", table(b=truth(range(20))))
    load("differing.csv", table(b=opposite(range(20, 27))))
    load("model.csv", table(m=opposite(range(5))), kind="judge")
    before = ledger.position()
    ledger.withdraw_import("model.csv", reason="The wrong model")
    assert not caution(ledger.agreement("screening"))
    ledger.withdraw_import("differing.csv", reason="It spoils kappa")

    def withdrawn(**question):
        found = ledger.agreement("screening", **question)
        assert bool(caution(found)) == bool(found.withdrawn)
        return found.withdrawn

    assert ledger.agreement("screening", raters="a,b").coefficients["cohen"].value == 1
    assert withdrawn() == withdrawn(raters="a,b") == withdrawn(basis="first") == 7
    assert withdrawn(raters="a,c") == withdrawn(kind="judge") == withdrawn(as_of=before) == 0
    assert (withdrawn(where={"arm": "a"}), withdrawn(round="pilot")) == (4, 3)
    parts = ledger.agreement("screening", group_by="arm").by_tag
    assert [(part.group, part.agreement.withdrawn) for part in parts] == [("a", 4), ("b", 3)]
    shown = " ".join(cli.run("agreement", "--rubric", "screening").out.split())
    assert "7 ratings by people were withdrawn" in shown

    methods = cli.json("methods")
    assert [
        (w["number"], w["files"], w["ratings"], w["reason"]) for w in methods["withdrawals"]
    ] == [
        (3, ["model.csv"], 5, "The wrong model"),
        (2, ["differing.csv"], 7, "It spoils kappa"),
    ]
    text = methods["markdown"]
    assert "Import 2, of differing.csv" in text and "“It spoils kappa”" in text
    assert "It leaves out 7 withdrawn ratings." in text
    assert not ledger.methods(as_of=before).withdrawals
    assert not ledger.methods(rubric="evidence").withdrawals


def test_methods_gives_a_withdrawal_that_left_nothing(ledger, load):
    load("wrong.csv", table(a=truth(range(3)), b=truth(range(2))))
    ledger.withdraw_import(1, reason="Another review's")
    assert "3 records and 5 ratings" in ledger.methods().markdown
    assert ledger.agreement("screening").withdrawn == 5


def test_a_round_can_finish_without_its_withdrawn_items(ledger, load, cli):
    load("right.csv", papers(range(4)))
    load("wrong.csv", papers(range(4, 6)))
    ledger.open_round("pilot", rubric="screening", ratings=1)
    ledger.record(votes("a", truth([0, 1, 2, 4])))
    before = ledger.position()
    ledger.withdraw_import(2, reason="Wrong", with_later_work=True)
    # An item that comes back was not drawn.
    load("again.csv", papers([4]))

    found, [progress] = ledger.round("pilot"), ledger.progress().rounds
    assert (len(found.items), found.withdrawn, found.done) == (6, ["i4", "i5"], 3)
    assert (progress.items, progress.withdrawn, progress.to_rate) == (6, 2, 1)
    assert not ledger.round("pilot", as_of=before).withdrawn
    shown = " ".join(cli.run("round", "show", "pilot").out.split())
    assert "3 of 4" in shown and "2 of its 6 items were withdrawn" in shown
    assert "6 (2 withdrawn)" in cli.run("progress").out

    assert ledger.acting_as("a").next_task().item == "i3"
    ledger.record(votes("a", truth([3])))
    assert "pilot of rubric screening: closed\n" in cli.run("round", "close", "pilot").out
    assert "It was closed, with 4 of the other 4 records" in ledger.methods().markdown
    assert ledger.verify().ok


def test_exports_leave_out_what_was_withdrawn_and_can_be_imported(ledger, new_ledger, write):
    """A ledger that never had the wrong files gives the expected exports."""
    never, scores = new_ledger(), "4,5,4,3,true,4"
    header = "item,text,source,rater,strength_score,rigor_score,relevance_score,directness,"
    header += "is_recent,reproducibility_score\n"
    right = write("right.csv", f"{header}c1,A claim,p1,a,{scores}\n")
    wrong = f"{header}c1,A claim,p1,WRONG,{scores}\nc2,WRONG,WRONG,a,{scores}\n"
    answers = "item,query,text\n"
    for each in (ledger, never):
        each.import_files(right, rubric="evidence")
        each.import_files(write("q.csv", answers + "q1,Why?,Because\n"), rubric="coverage")
    ledger.import_files(write("wrong.csv", wrong), rubric="evidence")
    ledger.import_files(write("revised.csv", "item,text\nc1,WRONG\n"), rubric="evidence")
    ledger.import_files(write("w.csv", answers + "q2,WRONG,WRONG\n"), rubric="coverage")

    def exported(source, format):
        source.export(format, file := io.BytesIO())
        return file.getvalue().decode()

    def timeless(text):
        if text.startswith("{"):
            return json.loads(text, object_hook=lambda o: o | {"timestamp": None})
        return [row | {"rated_at": ""} for row in csv.DictReader(io.StringIO(text))]

    formats = ("ratings", "cards", "history", "coverage")
    assert all("WRONG" in exported(ledger, format) for format in formats)
    for number in (4, 3, 5):
        ledger.withdraw_import(number, reason="A mistake")
    for format in formats:
        assert timeless(exported(ledger, format)) == timeless(exported(never, format)), format

    ratings, fresh = write("export.csv", exported(ledger, "ratings")), new_ledger()
    assert fresh.import_files(ratings).ratings.recorded == 1
    assert [(c.item, c.status) for c in fresh.cards()] == [("q1", "pending"), ("c1", "approved")]
    end = ledger.position()
    again = ledger.import_files(ratings)
    assert (again.ratings.duplicates, ledger.position()) == (1, end)


def test_the_flow_diagram_leaves_out_a_withdrawn_search(ledger, load):
    def search(*numbers):
        return "".join(f"TY  - JOUR\nTI  - Paper {n}\nDO  - 10.1/{n}\nER  - \n\n" for n in numbers)

    def drawn():
        ledger.plot("flow", file := io.BytesIO(), image_type="svg")
        return file.getvalue().decode()

    load("right.ris", search(*range(11)))
    load("wrong.ris", search(*range(10, 23)))
    assert "wrong.ris" in drawn() and "n = 24" in drawn()
    ledger.withdraw_import(2, reason="A mistake")
    assert "wrong.ris" not in drawn() and "n = 24" not in drawn() and "n = 11" in drawn()


@pytest.mark.parametrize("drawn", [{}, {"sample": 60}, {"sample": 60, "balance": "judge"}])
def test_validation_counts_only_what_is_left_of_a_round(drawn, ledger, load):
    load("right.csv", papers(range(80)))
    load("wrong.csv", papers(range(80, 120)))
    said = {n: right != (n % 7 == 0) for n, right in truth(range(120)).items()}
    ledger.record(votes("judge", said))
    chosen = numbers_in(ledger.open_round("check", rubric="screening", ratings=1, **drawn))
    ledger.record(votes("a", truth(chosen)))
    ledger.withdraw_import("wrong.csv", reason="Wrong", with_later_work=True)
    left = [n for n in chosen if n < 80]

    found = ledger.validate("screening", round="check")
    assert found.items == len(left) and sum(each.items for each in found.strata.each) == 80
    wrong = sorted(f"i{n}" for n in left if n % 7 == 0)
    assert sorted([*found.missed, *found.wrongly_approved]) == wrong
    assert not caution(found, "unjudged") and not caution(found, "beyond")
    assert f"{len(chosen) - len(left)} of the round's items" in caution(found, "round_withdrawn")

    # These come back, but were never drawn as they now are.
    load("again.csv", papers(range(80, 120)))
    ledger.record(votes("judge", {n: said[n] for n in range(80, 120)}))
    assert ledger.validate("screening", round="check").items == len(left)


@pytest.mark.parametrize("balance", [None, "judge"])
def test_a_round_that_was_drawn_on_a_withdrawn_revision_is_still_validated(balance, ledger, load):
    everyone = range(40)
    load("right.csv", papers(everyone))
    ledger.record(votes("judge", truth(everyone)))
    load("revised.csv", papers(range(20)).replace("Paper", "Wrong"))
    ledger.record(votes("judge", opposite(range(20))))
    ledger.open_round("check", rubric="screening", ratings=1, sample=40, balance=balance)
    ledger.record(votes("a", truth(everyone)))
    load("later.csv", papers(range(10)).replace("Paper", "Better"))
    ledger.withdraw_import("revised.csv", reason="Wrong", with_later_work=True)

    found = ledger.validate("screening", round="check")
    assert not (found.missed or found.wrongly_approved)
    assert sum(each.decided for each in found.strata.each) == 20


def test_an_alert_stays_open_and_says_how_many_of_its_ratings_were_withdrawn(ledger, load, cli):
    chance, careful, careless = Random(1), range(120), range(120, 200)
    load("a.csv", table(a=truth(range(210))))
    load("careful.csv", table(b=truth(careful)))
    # Nobody else has rated the last five of these, so no monitor has seen them.
    load("careless.csv", table(b={n: chance.random() < 0.5 for n in [*careless, *range(300, 305)]}))
    load("other.csv", table(c=truth(range(200, 210))))
    raised = ledger.drift().alerts
    ledger.seat("chair")
    case = ledger.open_case(raised[0].id).case

    def counts(**options):
        return {alert.withdrawn for alert in ledger.drift(**options).alerts}

    ledger.withdraw_import("other.csv", reason="Another review's")
    assert counts() == {0} and "withdrawn" not in cli.run("drift").out
    before = ledger.position()
    ledger.withdraw_import("careless.csv", reason="The columns were shifted")
    assert (counts(), counts(as_of=before)) == ({80}, {0})
    assert [(a["id"], a["open"]) for a in cli.json("drift")["alerts"]] == [
        (a.id, True) for a in raised
    ]
    for words in (["drift"], ["senate", "show", case]):
        assert "80 were withdrawn with an import" in " ".join(cli.run(*words).out.split())
    dossier = cli.json("senate", "show", case)
    assert {e["alert"]["withdrawn"] for e in dossier["evidence"]} == {80}

    # Closing restarts the series, so a later alert has none of those ratings.
    chair = ledger.acting_as("chair")
    chair.propose(case, "dismiss")
    chair.vote(case, True)
    load("a2.csv", table(a=truth(range(400, 500)), b=opposite(range(400, 500))))
    closed, later = ([a for a in ledger.drift().alerts if a.open == is_open] for is_open in (0, 1))
    assert {a.withdrawn for a in closed} == {80} and {a.withdrawn for a in later} == {0}
    assert ledger.verify().ok


def test_a_pooled_alert_counts_the_withdrawn_ratings_of_its_own_comparisons(ledger, write):
    alert = careless_rater(ledger)
    # Of the three ratings in the file, one meets Dee's, one another person's, and one nobody's.
    ledger.record(items([200, 201]) + votes("dee", truth([200])) + votes("a", truth([201])))
    ledger.import_files(write("e.csv", table(e=truth([200, 201, 202]))), rubric="screening")
    ledger.withdraw_import(1, reason="Wrong")
    counts = {series_of(a): a.withdrawn for a in ledger.drift().alerts}
    assert (counts[series_of(alert)], counts[TEAM]) == (1, 2)


# Seed 15 withdraws each of an item's first two texts, and the item keeps its place in a round.
@pytest.mark.parametrize("seed", sorted({*range(SEEDS), 15}))
def test_rounds_and_validation_hold_through_any_withdrawals(seed, ledger, load):
    chance, left = Random(seed), {}

    def some():
        return {n: chance.random() < 0.5 for n in chance.sample(range(12), 7)}

    def draw(name):
        kinds = [{}, {"sample": 4}, {"sample": 4, "balance": "judge"}, {"again": True}]
        ledger.open_round(name, rubric="screening", ratings=1, reason="x", **chance.choice(kinds))
        left[name] = set()

    def withdraw(_):
        number = chance.choice(ledger.imports().imports).number
        done = ledger.withdraw_import(number, reason="Wrong", with_later_work=True)
        for gone in left.values():
            gone.update(change.item for change in done.changes if change.after == "withdrawn")

    steps = [
        lambda name: load(f"{name}.csv", papers(some()).replace("Paper", name)),
        lambda name: load(f"{name}.csv", table(judge=some()), kind="judge", keep_text=True),
        lambda name: load(f"{name}.csv", table(a=some(), b=some()), keep_text=True),
        draw,
        withdraw,
    ]
    for number, step in enumerate([*steps[:4], *chance.choices(steps, k=9), withdraw]):
        # Too few items may be left for a sample.
        with suppress(NotFound, Refused):
            step(f"step{number}")

    for found in ledger.rounds():
        gone = left[found.round] & set(found.items)
        # A second look also leaves its round when the text that it was a look at is withdrawn.
        assert set(found.withdrawn) >= gone if found.again else set(found.withdrawn) == gone
        waiting = {each.round: each.to_rate for each in ledger.progress().rounds}
        # A later second look leaves an unfinished round behind, with or without a withdrawal.
        if not any(each.again and each.position > found.position for each in ledger.rounds()):
            assert found.done + waiting[found.round] == len(found.remaining)
        # The judge may have no verdict left.
        with suppress(NotFound, Refused):
            checked = ledger.validate("screening", round=found.round)
            assert {*checked.missed, *checked.wrongly_approved} <= set(found.remaining)
            assert all(each.items >= each.decided >= 0 for each in checked.strata.each)
    log = ledger.log(limit=10_000)
    gone = {at for e in log if e.type == "item.withdrawn.v1" for at in e.data["positions"]}
    by_people = [e for e in log if e.position in gone and e.type.startswith("rating.scored")]
    assert ledger.agreement("screening").withdrawn == len(by_people)
