"""A Python function as the judge, plain or async."""

import asyncio
import threading

import pytest

from tests.adapters.web.client import Client
from tests.support.basics import SCREENING, adopt, refused
from tests.support.judged import LABELS
from tests.support.nights import R, answers, label, ratings, reads
from verdict_ledger import Conflict, InvalidInput, JudgeError
from verdict_ledger.adapters.web.server import create_app


def contrary(content):
    return {"decision": LABELS[content.text != "Good"]}


@pytest.fixture(params=["plain", "async"])
def judge(request, ledger):
    adopt(ledger, SCREENING)

    def run(function=reads, prompt_id="v1", **options):
        async def awaited(content):
            await asyncio.sleep(0)
            return function(content)

        call = awaited if request.param == "async" else function
        return ledger.judge(R, call=call, model="m1", prompt_id=prompt_id, **options)

    return run


@pytest.fixture
def certified(ledger, judge):
    ledger.record(answers("one", range(30), range(60)))
    judge()
    label(ledger, [card.item for card in ledger.cards()])
    ledger.certify(R, reason="Checked")


def standing(ledger):
    [found] = ledger.judges().judges
    return found


def test_its_messages_are_shown_and_erased(ledger, cli, judge):
    def explains(content):
        messages = [{"role": "system", "content": f"Grade <{content.query}>"}]
        return {"scores": reads(content), "reasons": "Sound", "messages": messages, "reply": "Yes"}

    ledger.record(answers("one", [0], range(2)))
    assert judge(explains, dry_run=True).planned == 2
    assert [judge(explains).judged for _ in "12"] == [2, 0]
    [rating] = ledger.card("one/q0").ratings
    assert (rating.verdict, rating.note, rating.call.prompt_id) == ("approved", "Sound", "v1")
    shown = cli.run("why", "one/q0", "--prompts").out
    assert "[system]\n  Grade <Question 0>\n[reply]\n  Yes" in shown
    # A pipeline's system message may hold an item, so it is no prompt to publish.
    assert "Question" not in cli.run("methods").out
    ledger.erase("one/q0", field="query", reason="Private")
    assert "Question 0" not in cli.run("log", "--json").out
    assert ledger.verify().ok


def test_a_new_prompt_lapses_the_certificate_until_the_old_one_is_back(ledger, judge, certified):
    ledger.record(answers("two", range(5), range(10)))
    judge(prompt_id="v2")
    found = standing(ledger)
    assert (found.certificate, found.at_risk) == ("lapsed", 10)
    assert "its prompt" in found.reason
    assert [judge(uncovered=True, prompt_id="v2").judged for _ in "12"] == [10, 0]
    assert judge(uncovered=True).judged == 10
    assert (standing(ledger).certificate, standing(ledger).at_risk) == ("valid", 0)
    assert judge(prompt_id="v3", dry_run=True).stale == 70
    assert [judge(prompt_id="v3", stale=True).judged for _ in "12"] == [70, 0]


def test_a_trial_decides_nothing_and_keeps_to_one_prompt(ledger, judge, certified):
    assert judge(contrary, "v2", trial="next", limit=25).judged == 25
    with refused(Conflict, "already a trial 'next', with the prompt v2"):
        judge(contrary, "v3", trial="next")
    assert judge(contrary, "v2", trial="next").judged == 35
    assert (len(ledger.trial("next").flips), ledger.trial("next").worse) == (60, 60)
    assert standing(ledger).certificate == "valid"


@pytest.mark.parametrize(
    ("function", "prompt", "result", "after"),
    [
        (reads, "v1", "unchanged", "valid"),
        (contrary, "v1", "changed", "lapsed"),
        # Another prompt's answers say nothing of the one that was certified.
        (contrary, "v2", "changed", "valid"),
    ],
)
def test_a_retest(ledger, judge, certified, function, prompt, result, after):
    ledger.open_retest("again", rubric=R, rater="judge", before=ledger.position())
    assert judge(function, prompt, trial="again").result == result
    assert standing(ledger).certificate == after


@pytest.mark.parametrize("changed", [False, True])
def test_a_worse_night_is_told_from_a_changed_function(ledger, cli, judge, certified, changed):
    ledger.record(answers("two", range(30) if changed else (), range(200)))
    report = judge((lambda _: {"decision": "exclude"}) if changed else reads, concurrency=8)
    assert [retest.result for retest in report.retests] == ["changed" if changed else "unchanged"]
    gate = ["--rubric", R, "--min-difference=-0.05", "--judged"]
    cli.run("compare", "one", "two", *gate, code=4 if changed else 3)


def test_a_second_large_move_says_what_settles_it(ledger, cli, judge, certified):
    for system, good in {"two": range(200), "three": ()}.items():
        ledger.record(answers(system, good, range(200)))
        judge(concurrency=8)
    gate = ["compare", "two", "three", "--rubric", R, "--min-difference=-0.05", "--judged"]
    assert "first have people rate a new random round" in cli.run(*gate, code=4).out
    label(ledger, ledger.open_round("audit", rubric=R, sample=20).items)
    told = cli.run(*gate, code=4).out
    assert ("restored once" in told, "`vledger judge` retests" in told) == (False, True)
    judge()
    cli.run(*gate, code=3)


def raises(content):
    raise SystemExit("The key sk-synthetic-1234 is wrong\x00")


@pytest.mark.parametrize(
    ("function", "failure", "detail"),
    [
        (raises, "no_reply", "raised SystemExit: The key [secret] is wrong\\x00"),
        (lambda _: None, "unusable", "must return a dict"),
        (lambda _: {}, "unusable", "no score for decision"),
        (lambda _: {"decision": None}, "unusable", "no score for decision"),
        (lambda _: {"decision": float("nan")}, "unusable", "decision"),
        (lambda _: {"decision": "maybe"}, "unusable", "'maybe'"),
        (lambda _: {"decison": "include"}, "unusable", "Did you mean 'decision'"),
        (lambda c: {"scores": reads(c), "why": "x"}, "unusable", "returned 'why'"),
        (lambda c: reads(c) | {"reasons": ["x"]}, "unusable", "reasons must be"),
        (lambda c: reads(c) | {"messages": [{"role": "user"}]}, "unusable", "Message 1 of 1"),
        (lambda c: reads(c) | {"reply": object()}, "unusable", "reply must be text"),
    ],
)
def test_whatever_goes_wrong_is_a_failure(ledger, judge, monkeypatch, function, failure, detail):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-synthetic-1234")
    ledger.record(answers("one", [0], [0]))
    assert judge(function).failed == 1
    card = ledger.card("one/q0")
    assert (card.status, card.ratings, card.failures[0].failure) == ("pending", [], failure)
    assert detail in card.failures[0].detail
    assert (judge().judged, ledger.card("one/q0").status) == (1, "approved")


def test_a_function_that_hangs_is_left_and_its_late_answer_is_not_recorded(ledger):
    adopt(ledger, SCREENING)
    ledger.record(answers("one", [0], range(2)))
    released, cancelled = threading.Event(), threading.Event()

    async def sleeps():
        try:
            await asyncio.sleep(600)
        finally:
            cancelled.set()

    def hangs(content):
        return sleeps() if content.text == "Good" else released.wait() and reads(content)

    report = ledger.judge(R, call=hangs, model="m1", prompt_id="v1", timeout=0.5)
    released.set()
    assert cancelled.wait(30)
    assert ["timed out" in failure.detail for failure in report.failures] == [True, True]
    assert [card.ratings for card in ledger.cards()] == [[], []]


def test_async_calls_overlap_on_one_loop_from_night_to_night(ledger):
    adopt(ledger, SCREENING)
    # Like a client's connections, it is bound to the loop that first uses it.
    barrier = asyncio.Barrier(4)

    async def meets(content):
        await barrier.wait()
        return reads(content)

    for system in ("one", "two"):
        ledger.record(answers(system, (), range(8)))
        assert ledger.judge(R, call=meets, model="m1", prompt_id="v1", timeout=30).judged == 8


def test_a_function_that_always_raises_stops_the_run(ledger, judge):
    ledger.record(answers("one", (), range(50)))
    with refused(JudgeError, "8 calls in a row.*ZeroDivisionError"):
        judge(lambda _: 1 / 0, concurrency=1)


def test_options_that_a_function_would_ignore_are_refused(ledger, judge):
    for option in ({"temperature": 0}, {"base_url": "http://localhost/v1"}, {"panel": 3}):
        with refused(InvalidInput, "a function makes its own requests"):
            judge(**option)
    with refused(InvalidInput, "needs --prompt-id"):
        judge(prompt_id=None)


def test_a_recorded_call_is_the_same_version_as_the_function(ledger, cli, judge, certified):
    ledger.record(
        answers("two", range(4), range(4)) + ratings("judge", "two", [0], [0], prompt_id="v1")
    )
    client = Client(create_app(ledger), ledger.add_user("feed", roles=["pipeline"]).token)
    call = {"model": "m1", "prompt_id": "v1", "reply": "Fine"}
    call["messages"] = [{"role": "user", "content": "Is it good?"}]
    ledger.acting_as("judge").rate("two/q1", scores := {"decision": "include"}, **call)
    assert client.call(
        "rate", rubric=R, item="two/q2", rater="judge", scores=scores, **call
    ).is_success
    cli.run(
        "rate", "two/q3", "--by=judge", "--score=decision=include", "--model=m1", "--prompt-id=v1"
    )
    assert (standing(ledger).certificate, standing(ledger).at_risk) == ("valid", 0)
    for item in ("two/q1", "two/q2"):
        assert "[user]\n  Is it good?\n[reply]\n  Fine" in cli.run("why", item, "--prompts").out
    with refused(InvalidInput, "Only a judge's rating has prompt_id"):
        ledger.rate("two/q1", scores, kind="human", prompt_id="v1")
    # A reply that comes after the erasure must not bring the text back.
    ledger.erase("two/q0", reason="Private")
    ledger.acting_as("judge").rate("two/q0", scores, **call)
    assert "Is it good" not in cli.run("why", "two/q0", "--prompts").out
