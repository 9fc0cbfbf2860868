"""Withdrawing an import. All the data is synthetic."""

import json
import os
import signal
from itertools import count
from random import Random

import pytest

from tests.support.basics import SCREENING, adopt, open_flags, refused
from tests.support.forks import forked
from tests.support.wrong_files import EXCLUDE, INCLUDE, VOTES, WITH_TEXT, loader, search, statuses
from verdict_ledger import Conflict, ImportRefused, Ledger, NotFound, Refused
from verdict_ledger.adapters.files.rubrics import template_text
from verdict_ledger.core.unit_of_work import UnitOfWork


@pytest.fixture
def load(ledger, write):
    return loader(ledger, write)


def test_superseded_scores_count_again_and_the_file_can_come_afresh(ledger, load, cli):
    load("right.csv", VOTES + "a,r1,include\na,r2,include\n")
    wrong = VOTES + "a,r1,exclude\nb,r1,exclude\n"
    load("wrong.csv", wrong)
    assert open_flags(ledger.card("a")) == ["verdicts_differ"]

    before = ledger.position()
    shown = cli.run("imports", "withdraw", "wrong.csv", "--reason", "A draft", "--dry-run").out
    assert "disputed -> approved" in shown and "rejected -> withdrawn" in shown
    assert "Nothing was recorded" in shown and ledger.position() == before

    done = cli.json("imports", "withdraw", "some/folder/wrong.csv", "--reason", "A draft")
    assert (done["number"], done["items"], done["ratings"]) == (2, 1, 2)
    assert statuses(ledger) == {"a": "approved"} and not ledger.card("a").flags
    assert ledger.card("a", as_of=before).status == "disputed"
    listed = cli.json("imports", "list")["imports"]
    assert [
        (i["number"], i["files"], i["items"], i["ratings"], i["withdrawn"]) for i in listed
    ] == [
        (1, ["right.csv"], 1, 2, False),
        (2, ["wrong.csv"], 1, 2, True),
    ]
    assert not ledger.imports(as_of=before).imports[1].withdrawn

    why = ledger.why("b")
    assert why.card.status == why.events[-1].status == "withdrawn" and "A draft" in why.conclusion
    assert "None" not in cli.run("why", "b").out and "withdrawn" in cli.run("card", "b").out
    with refused(NotFound, "'b' was withdrawn with import 2"):
        ledger.rate("b", INCLUDE, rubric="screening")

    end = ledger.position()
    assert "already" in cli.run("imports", "withdraw", "2", "--reason", "Again").out
    assert ledger.position() == end

    again = load("wrong.csv", wrong)
    assert (again.items.recorded, again.ratings.recorded) == (1, 2)
    assert statuses(ledger) == {"a": "disputed", "b": "rejected"}
    assert ledger.withdraw_import("wrong.csv", reason="Still a draft").number == 3
    assert statuses(ledger) == {"a": "approved"} and ledger.verify().ok


def test_an_unknown_or_ambiguous_import_is_named_with_those_that_exist(ledger, load):
    with refused(NotFound, "Nothing has been imported"):
        ledger.withdraw_import(1, reason="Wrong")
    load("night.csv", VOTES + "a,r1,include\n")
    load("night.csv", VOTES + "b,r1,include\n")
    with refused(NotFound, r"no import 'nite.csv'. There are 1 \(night.csv\) and 2 \(night.csv\)"):
        ledger.withdraw_import("nite.csv", reason="Wrong")
    with refused(Refused, "2 imports have a file 'night.csv': 1 and 2"):
        ledger.withdraw_import("night.csv", reason="Wrong")


def test_later_work_goes_only_when_asked_and_only_as_it_was_seen(ledger, load):
    load("right.ris", search(1, 2))
    load("wrong.ris", search(2, 3, 4))
    load("later.ris", search(4))
    for number in (2, 3, 4):
        ledger.acting_as("r1").rate(f"10.1000/{number}", INCLUDE)
    planned = ledger.withdraw_import(2, reason="The wrong query", dry_run=True)
    assert [entry.item for entry in planned.later_work] == ["10.1000/3"] and planned.shared == 1

    with refused(Refused, "1 event on 1 item, such as '10.1000/3', by r1.*--with-later-work"):
        ledger.withdraw_import(2, reason="The wrong query")
    assert ledger.position() == planned.as_of
    ledger.acting_as("r2").rate("10.1000/3", EXCLUDE)
    with refused(Conflict, "The later work has changed"):
        ledger.withdraw_import(2, reason="Wrong", with_later_work=True, seen=planned.as_of)

    ledger.withdraw_import(2, reason="Wrong", with_later_work=True)
    assert [(card.text, card.status) for card in ledger.cards()] == [
        ("Paper 1", "pending"),
        ("Paper 2", "approved"),
        ("Paper 4", "approved"),
    ]
    # The text that stayed for the later search's sake goes with that search.
    ledger.withdraw_import("later.ris", reason="Wrong too", with_later_work=True)
    assert list(statuses(ledger)) == ["10.1000/1", "10.1000/2"]


def test_votes_that_went_with_a_search_do_not_bring_its_papers_back(ledger, load):
    load("right.ris", search(1))
    load("wrong.ris", search(2))
    votes = VOTES + "10.1000/1,r1,include\n10.1000/2,r1,include\n"
    load("votes.csv", votes)
    ledger.withdraw_import("wrong.ris", reason="Wrong", with_later_work=True)

    again = load("votes.csv", votes, tags={"batch": "one"})
    assert (again.ratings.recorded, list(statuses(ledger))) == (0, ["10.1000/1"])
    assert "such as 10.1000/2, were on a text that has been withdrawn" in again.files[0].notes[0]
    with refused(ImportRefused, "'10.1000/2' was withdrawn with import 2"):
        load("votes.csv", votes + "10.1000/2,r2,exclude\n")

    load("wrong.ris", search(2))
    assert load("votes.csv", votes).ratings.recorded == 1


def test_votes_that_went_with_a_revision_do_not_land_on_the_one_before(ledger, load):
    load("first.csv", WITH_TEXT + "a,Right,r1,include\n")
    load("wrong.csv", "item,text\na,Wrong\n")
    load("votes.csv", VOTES + "a,r1,exclude\n")
    ledger.withdraw_import("wrong.csv", reason="Wrong", with_later_work=True)
    assert load("votes.csv", VOTES + "a,r1,exclude\n").ratings.recorded == 0
    assert statuses(ledger) == {"a": "approved"}


def test_a_lost_approval_is_pointed_out_with_the_command_that_flags_it(ledger, load, cli):
    adopt(ledger, template_text("full-text"))
    load("search.ris", search(1, 2))
    load("early.csv", VOTES + "10.1000/1,r1,include\n")
    ledger.advance("full-text")
    load("late.csv", VOTES + "10.1000/2,r1,include\n")
    assert not ledger.withdraw_import("late.csv", reason="Wrong").later_stages
    told = cli.run("imports", "withdraw", "early.csv", "--reason", "Wrong").out
    assert "`vledger advance --rubric full-text`" in told
    assert cli.json("advance", "--rubric", "full-text")["flagged"] == 1


def test_only_the_imports_that_repeated_its_rows_are_to_be_run_again(ledger, load):
    load("week-1.csv", VOTES + "a,r1,include\n")
    load("other.csv", VOTES + "a,r2,include\n")
    week_2 = VOTES + "a,r1,include\nb,r1,exclude\n"
    load("week-2.csv", week_2)
    end = ledger.position()
    load("week-2.csv", week_2)
    assert ledger.position() == end

    done = ledger.withdraw_import(1, reason="Sent too soon")
    assert [each.files for each in done.run_again] == [["week-2.csv"]]
    assert [rating.rater for rating in ledger.card("a").ratings] == ["r2"]
    assert load("week-2.csv", week_2).ratings.recorded == 1


def test_the_revision_before_comes_back_under_todays_rubric(ledger, load):
    load("first.csv", WITH_TEXT + "a,Right,r1,include\n")
    load("wrong.csv", "item,text\na,Wrong\n")
    ledger.tag("a", tags={"topic": "sleep"})
    adopt(ledger, SCREENING + "[policy]\nmin_ratings = 2\n")
    ledger.withdraw_import(2, reason="Wrong")
    card = ledger.card("a")
    assert (card.text, card.revision, card.tags) == ("Right", 1, {"topic": "sleep"})
    assert (card.rubric_version, card.status) == (2, "pending")


def test_a_revision_after_a_withdrawn_one_takes_its_number(ledger, load):
    load("first.csv", WITH_TEXT + "a,One,r1,include\n")
    load("wrong.csv", WITH_TEXT + "a,Two,r1,include\n")
    ledger.submit("a", text="Three", rubric="screening")
    ledger.acting_as("r1").rate("a", EXCLUDE)
    ledger.withdraw_import(2, reason="Wrong")
    card = ledger.acting_as("r2").rate("a", EXCLUDE).card
    assert (card.text, card.revision, len(card.ratings)) == ("Three", 2, 2)
    assert ledger.verify().ok


def test_a_paper_leaves_the_later_stage_too(ledger, load):
    adopt(ledger, template_text("full-text"))
    load("wrong.ris", search(1))
    ledger.rate("10.1000/1", INCLUDE)
    ledger.advance("full-text")
    done = ledger.withdraw_import(1, reason="Wrong", with_later_work=True)
    assert [entry.type for entry in done.later_work] == ["rating.scored.v1", "item.advanced.v1"]
    assert done.items == 1
    assert ledger.cards() == [] and ledger.advance("full-text").advanced == 0
    assert [stage.status for stage in ledger.why("10.1000/1").stages] == ["withdrawn"] * 2

    load("wrong.ris", search(1))
    ledger.rate("10.1000/1", INCLUDE, rubric="screening")
    assert ledger.advance("full-text").advanced == 1
    assert ledger.card("10.1000/1", rubric="full-text").text == "Paper 1"


@pytest.mark.parametrize("erased_first", [True, False])
@pytest.mark.parametrize(
    ("name", "content", "item"),
    [
        ("wrong.ris", search("Secret"), "10.1000/secret"),
        ("wrong.csv", WITH_TEXT + "a,Paper Secret,r1,include\n", "a"),
    ],
)
def test_erased_text_does_not_come_back_with_the_file(
    ledger, load, name, content, item, erased_first
):
    load(name, content)
    steps = [
        lambda: ledger.withdraw_import(1, reason="Wrong"),
        lambda: ledger.erase(item, reason="Asked to"),
    ]
    for step in reversed(steps) if erased_first else steps:
        step()
    load(name, content)
    assert ledger.card(item).text == "[erased]"
    assert "Paper Secret" not in repr(ledger.log()) and ledger.verify().ok


def test_a_drawn_sample_stays_as_it_was(ledger, load):
    load("right.ris", search(1, 2, 3))
    load("wrong.ris", search(4, 5, 6))
    drawn = ledger.open_round("pilot", rubric="screening", sample=5).items
    assert not ledger.withdraw_import(2, reason="Wrong").later_work
    assert ledger.round("pilot").items == drawn and ledger.verify().ok


def test_a_catalogue_and_numbered_rows_go_with_their_import(ledger, load, write):
    def catalogue(text):
        return json.dumps({"Pillar": {"requirements": {"REQ-1: Health": [f"Sub-1.1: {text}"]}}})

    ledger.import_files(write("right.json", catalogue("Walking")))
    ledger.import_files(write("wrong.json", catalogue("Running")))
    ledger.withdraw_import("wrong.json", reason="Wrong")
    assert [gap.text for gap in ledger.gaps().gaps] == ["Walking"]
    assert ledger.import_files(write("wrong.json", catalogue("Running"))).catalogues.recorded == 1
    assert [gap.text for gap in ledger.gaps().gaps] == ["Running"]

    wide = {"wide": {"r1": "first", "r2": "second"}}
    load("sheet.csv", "first,second\ninclude,exclude\n", **wide)
    ledger.withdraw_import("sheet.csv", reason="Wrong")
    load("sheet.csv", "first,second\nexclude,exclude\n", **wide)
    assert list(statuses(ledger).values()) == ["rejected"]


def test_a_dry_run_shows_the_effect_on_agreement_and_gaps(ledger, write):
    catalogue = {"Pillar": {"requirements": {"REQ-1: Health": ["Sub-1.1: Walking"]}}}
    ledger.import_files(write("catalogue.json", json.dumps(catalogue)))
    header = "item,rater,strength_score,rigor_score,relevance_score,directness,is_recent,"
    header += "reproducibility_score\n"
    strong, weak = "5,5,5,3,true,5\n", "1,1,1,1,false,1\n"
    for item in "ab":
        ledger.submit(item, text="A claim", requirement="Sub-1.1", rubric="evidence")
    right = f"a,r1,{strong}a,r2,{strong}b,r1,{weak}"
    ledger.import_files(write("right.csv", header + right), rubric="evidence")
    ledger.import_files(write("late.csv", f"{header}b,r2,{weak}"), rubric="evidence")
    [replay] = ledger.withdraw_import("late.csv", reason="Wrong", dry_run=True).replays
    assert (replay.agreement.before.value, replay.agreement.after.value) == (1, None)

    [replay] = ledger.withdraw_import("right.csv", reason="Wrong", dry_run=True).replays
    assert [(flip.item, flip.after) for flip in replay.flips] == [("a", "pending")]
    assert [(gap.claims_before, gap.claims_after) for gap in replay.gaps] == [(1, 0)]


def test_a_withdrawn_file_is_no_baseline_for_a_later_alert(ledger, load):
    """The second rater's file was first a copy of the first rater's, so they never differed."""
    chance = Random(1)
    truth = [chance.random() < 0.5 for _ in range(400)]

    def votes(rater, errors):
        labels = (
            "include" if right != (chance.random() < errors) else "exclude" for right in truth
        )
        return VOTES + "".join(f"i{n},{rater},{label}\n" for n, label in enumerate(labels))

    load("r1.csv", votes("r1", 0))
    load("copy.csv", votes("r2", 0))
    ledger.withdraw_import("copy.csv", reason="It was r1's file")
    load("r2.csv", votes("r2", 0.1))
    assert ledger.drift().alerts == [] and ledger.verify().ok


def test_a_small_withdrawal_keeps_the_baseline(ledger, load):
    def agreeing(ids, second="include"):
        pairs = ((n, "exclude", "exclude") if n % 2 else (n, "include", second) for n in ids)
        return VOTES + "".join(f"i{n},r1,{a}\ni{n},r2,{b}\n" for n, a, b in pairs)

    load("first.csv", agreeing(range(400)))
    load("wrong.csv", agreeing(range(400, 406), "exclude"))
    ledger.withdraw_import("wrong.csv", reason="Wrong")
    load("later.csv", agreeing(range(500, 560), "exclude"))
    [alert] = [alert for alert in ledger.drift().alerts if alert.monitor == "drift"]
    assert alert.onset_position >= ledger.imports().imports[2].position


def test_an_import_that_is_withdrawn_while_it_runs_stops(ledger, load, new_ledger):
    def withdraw(done, total):
        new_ledger(ledger.name).withdraw_import(1, reason="Wrong")

    with refused(Conflict, "withdrawn while it was being recorded"):
        load("wrong.csv", VOTES + "a,r1,include\nb,r1,include\n", batch_size=1, progress=withdraw)
    assert ledger.cards() == []


def die_while_withdrawing(url, name):
    flush, calls = UnitOfWork.flush, count()

    def flush_and_die(work):
        flush(work)
        if next(calls) == 1:
            os.kill(os.getpid(), signal.SIGKILL)

    UnitOfWork.flush = flush_and_die
    Ledger(url, name, by="lead").withdraw_import(1, reason="Wrong")


def test_a_kill_part_way_leaves_none_of_a_withdrawal(url, ledger, load):
    load("wrong.csv", VOTES + "".join(f"i{n},r1,include\n" for n in range(1_100)))
    end = ledger.position()
    with forked(die_while_withdrawing, url, ledger.name, env={}) as process:
        assert process.wait() == -signal.SIGKILL
    assert ledger.position() == end and ledger.summary().rubrics[0].items == 1_100
    assert ledger.withdraw_import(1, reason="Wrong").items == 1_100
