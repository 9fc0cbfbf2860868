import pytest

from tests.support.basics import SCREENING, adopt, refused
from tests.support.judged import items, judged, numbers_in, truth, votes
from verdict_ledger import Conflict, InvalidInput, NotFound, Refused
from verdict_ledger.domain.rounds import decide

ALL = range(60)


@pytest.fixture(autouse=True)
def sixty_items(ledger):
    adopt(ledger, SCREENING)
    ledger.record(items(ALL) + votes("judge", judged(ALL)))


def test_raters_get_a_rounds_items_first_until_it_is_done(ledger, cli):
    opened = cli.json(
        "round",
        "open",
        "pilot",
        "--rubric=screening",
        "--sample=5",
        "--where=arm=a",
        "--raters=Ann,bob",
        "--ratings=2",
    )
    assert (opened["random"], opened["frame"], opened["done"]) == (True, 30, 0)
    for name in ("ann", "bob"):
        rater, rated = ledger.acting_as(name), [None]
        for _ in range(5):
            rated.append(rater.next_task(after=rated[-1]).item)
            rater.rate(rated[-1], {"decision": "include"})
        assert sorted(rated[1:]) == sorted(opened["items"])
    ledger.record(votes("ann", truth(range(1, 60, 2))) + votes("bob", truth(range(1, 60, 2))))
    assert cli.json("round", "show", "Pilot")["done"] == 5
    assert (
        cli.json("agreement", "--rubric=screening", "--round=pilot", "--kind=human")["items"] == 5
    )
    assert ledger.round("pilot", as_of=opened["position"] + 5).done == 0


def test_an_abandoned_round_stays_in_the_list_and_is_offered_no_more(ledger, cli):
    ledger.open_round("first", rubric="screening", items=["i7"], ratings=9)
    assert {ledger.acting_as(f"r{n}").next_task().item for n in range(9)} == {"i7"}
    assert ledger.close_round("first") == ledger.close_round("first")
    assert len({ledger.acting_as(f"r{n}").next_task().item for n in range(9)}) > 1
    assert "closed unfinished" in cli.run("round", "list").out


def test_a_second_look_keeps_the_same_vote_and_erases_with_its_item(ledger, write, model):
    path = write("v.csv", "item,rater,decision\ni1,ann,include\ni1,bob,include\n")
    ledger.import_files(path, rubric="screening")
    ledger.open_round("second", rubric="screening", items=["i1"], again=True)
    card = ledger.card("i1")
    assert (card.revision, card.status, card.text, card.tags) == (2, "pending", "x", {"arm": "b"})
    counts = [
        ledger.import_files(path, rubric="screening", round=r).ratings.recorded
        for r in (None, "second", "second", None)
    ]
    assert counts == [0, 2, 0, 0]
    assert ledger.agreement("screening", round="second").items == ledger.round("second").done == 1
    model.will_say({"decision": {"reason": "Fine", "score": "include"}})
    ledger.judge("screening", model="m", rater="gpt", round="second")
    ledger.erase(position=ledger.log(item="i1")[0].position, reason="Private")
    assert '"x"' not in repr(ledger.why("i1")) and ledger.card("i1").text == "[erased]"
    with refused(InvalidInput, "'i2' is not in the round 'second'"):
        ledger.import_files(
            write("w.csv", "item,rater,decision\ni2,ann,include\n"),
            rubric="screening",
            round="second",
        )


def test_an_unfinished_item_stays_in_its_round_when_its_text_changes(ledger):
    ledger.open_round("pilot", rubric="screening", items=["i1", "i2"])
    ledger.record(votes("ann", {1: True}))
    for item in ("i1", "i2"):
        ledger.submit(item, rubric="screening", text="New")
    assert ledger.acting_as("bob").next_task().item == "i2"
    ledger.record(votes("bob", {2: True}))
    assert ledger.round("pilot").done == 2


@pytest.mark.parametrize(
    ("options", "kind", "cause"),
    [
        ({"name": "AUDIT"}, Conflict, "already a round 'audit'"),
        ({"sample": 61}, Refused, "more than the 60 items"),
        ({"sample": 0}, InvalidInput, "--sample cannot be 0"),
        ({"status": "disputed"}, Refused, "No item of screening"),
        ({"items": ["i999"]}, NotFound, "no item 'i999'"),
        ({"sample": 5, "again": True}, InvalidInput, "discard the verdicts"),
        ({"balance": "judge"}, InvalidInput, "--balance needs --sample"),
        ({"balance": "judeg", "sample": 5}, NotFound, "Did you mean 'judge'"),
        ({"raters": ["ann"], "ratings": 2}, InvalidInput, "1 rater cannot"),
        ({"raters": ["judge"]}, Refused, "is a judge"),
    ],
)
def test_bad_input_is_refused_with_its_cause(ledger, options, kind, cause):
    ledger.open_round("audit", rubric="screening", sample=5)
    before = ledger.position()
    with refused(kind, cause):
        ledger.open_round(**{"name": "next", "rubric": "screening"} | options)
    assert ledger.position() == before


def test_verify_draws_each_sample_again_and_finds_one_that_was_picked(ledger, monkeypatch):
    drawn = ledger.open_round(
        "fair", rubric="screening", sample=20, balance="judge", where={"arm": "a"}
    )
    assert sum(judged(numbers_in(drawn)).values()) == 10
    ledger.open_round("approved", rubric="screening", sample=5, status="approved")
    ledger.record(items(range(60, 70)) + votes("judge", dict.fromkeys(ALL, False)))
    ledger.tag("i0", {"arm": "b"})
    assert ledger.verify().ok
    monkeypatch.setattr(decide, "draw", lambda root, frame, size, balanced: sorted(frame)[:size])
    picked = ledger.open_round("picked", rubric="screening", sample=9)
    assert [fault.position for fault in ledger.verify().faults] == [picked.position]


def test_opening_a_round_reports_its_progress(ledger, monkeypatch):
    monkeypatch.setattr("verdict_ledger.core.progress.ITEMS_AT_ONCE", 25)
    steps = []
    ledger.open_round("all", rubric="screening", progress=lambda *step: steps.append(step))
    assert steps == [(25, 60), (50, 60), (60, 60)]


def test_retracting_a_raters_work_reports_one_bar_for_search_and_retraction(ledger, monkeypatch):
    monkeypatch.setattr("verdict_ledger.core.progress.ITEMS_AT_ONCE", 30)
    monkeypatch.setattr("verdict_ledger.core.progress.PAGE", 30)
    steps, events = [], ledger.position()
    ledger.retract_all(rater="judge", reason="Wrong", progress=lambda *step: steps.append(step))
    assert [round(4 * done / events) for done, _ in steps] == [1, 2, 3, 4]
    assert {total for _, total in steps} == {events}
