"""What is erased or reworded while a judge runs."""

import json

import pytest

from tests.adapters.judge.test_runs import GOOD, claims
from tests.support.basics import SCREENING, adopt
from tests.support.model_server import Reply
from tests.support.providers import SOON, error

SECRET = "Mrs Example in bed 4"
NEEDING_ANOTHER_REQUEST = {
    "a 429": Reply(status=429, headers=SOON),
    "a repair": "No JSON here",
    "an adapted setting": error(400, "Unsupported parameter: 'temperature'"),
    "a check for room": Reply(GOOD, prompt_tokens=3_000, fingerprint="fp_ollama"),
}


def after(action, reply):
    return lambda request: (action(), reply)[1]


@pytest.fixture
def erase(ledger):
    return lambda: ledger.erase(matching=SECRET, reason="Personal data")


@pytest.mark.parametrize("trial", [None, "t"])
def test_items_that_are_erased_before_their_turn_are_not_sent(trial, ledger, model, erase):
    for item in "abcd":
        ledger.submit(item, rubric="evidence", text=f"{SECRET}, {item}")
    model.will_say(after(erase, GOOD), GOOD)
    report = ledger.judge("evidence", model="m", concurrency=1, trial=trial)
    assert (len(model.requests), report.planned, report.without_content) == (1, 1, 3)


@pytest.mark.parametrize("cause", NEEDING_ANOTHER_REQUEST)
def test_nor_is_an_item_sent_again_once_it_is_erased(cause, ledger, model, erase):
    ledger.submit("a", rubric="evidence", text=SECRET)
    model.will_say(after(erase, NEEDING_ANOTHER_REQUEST[cause]), GOOD)
    report = ledger.judge("evidence", model="m")
    assert (len(model.requests), report.failed, report.without_content) == (1, 0, 1)
    assert SECRET not in repr(ledger.log())


def test_an_item_that_loses_only_its_source_is_asked_about_without_it(ledger, model, erase):
    ledger.submit("a", rubric="evidence", text="A claim", source=SECRET)
    model.will_say(after(erase, "No JSON here"), GOOD)
    assert ledger.judge("evidence", model="m").judged == 1
    assert [SECRET in str(request) for request in model.requests] == [True, False]


def test_a_late_error_that_quotes_the_item_is_not_reported(ledger, model, erase):
    ledger.submit("a", rubric="evidence", text=SECRET)
    model.will_say(after(erase, error(400, f"Cannot read {SECRET}")))
    report = ledger.judge("evidence", model="m")
    assert report.failed == 1 and SECRET not in repr([report, ledger.log()])


def test_a_late_reply_does_not_bring_back_an_erased_requirement(ledger, model, erase, write):
    catalogue = {"P": {"requirements": {"R": [f"Sub-1: Helps {SECRET}"]}}}
    ledger.import_files(write("c.json", json.dumps(catalogue)))
    ledger.submit("a", rubric="evidence", text="A claim", requirement="Sub-1")
    model.will_say(after(erase, GOOD), GOOD)
    assert ledger.judge("evidence", model="m").judged == 1
    assert [SECRET in str(request) for request in model.requests] == [True, False]
    assert SECRET not in repr(ledger.log())


def test_a_reply_to_the_old_wording_does_not_count_under_the_new(ledger, model):
    adopt(ledger, SCREENING)
    ledger.submit("a", rubric="screening", text="A paper")
    reworded = 'description = "Adults only"\n' + SCREENING
    old, new = ({"decision": {"reason": "", "score": word}} for word in ("include", "exclude"))
    model.will_say(after(lambda: adopt(ledger, reworded), old), new)
    assert ledger.judge("screening", model="m").judged == 1
    assert [rating.scores for rating in ledger.card("a").ratings] == [{"decision": "exclude"}]


def test_another_item_s_erasure_wastes_no_reply(ledger, model, erase):
    claims(ledger, 1)
    ledger.submit("a", rubric="evidence", text=SECRET)
    model.will_say(after(erase, "No JSON here"), GOOD)
    assert ledger.judge("evidence", model="m", items=["c0"]).repaired == 1
