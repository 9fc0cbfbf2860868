"""A conversation as an item."""

import json

import pytest

from tests.adapters.web.client import Client
from tests.support.basics import SCREENING, adopt, refused
from tests.support.conversations import CALL, TRACE
from tests.support.model_server import Reply
from verdict_ledger import Content, InvalidInput, Submit
from verdict_ledger.adapters.web.server import create_app

R = "screening"
INCLUDE = {"decision": {"reason": "It looked the order up", "score": "include"}}


@pytest.fixture
def talk(ledger):
    adopt(ledger, SCREENING)
    ledger.submit("t1", rubric=R, messages=TRACE)


def test_a_judge_is_sent_the_turns_as_data(ledger, cli, model, talk):
    model.will_say(Reply(INCLUDE, fingerprint="fp_1"))
    ledger.judge(R, model="m")
    sent = model.requests[0]["messages"][1]["content"]
    item = json.loads(sent.partition("<item>")[2].removesuffix("</item>"))
    call = {"tool": "find_order", "arguments": CALL["function"]["arguments"], "id": "call_1"}
    assert item["conversation"][1:4] == [
        {"role": "user", "content": "Where has my blue kettle got to?"},
        {"role": "assistant", "content": "", "tool_calls": [call]},
        TRACE[3] | {"name": "find_order"},
    ]
    shown = cli.run("why", "t1").out
    assert "  [assistant calls find_order (call_1)]\n    {" in shown
    assert "  [result of find_order (call_1)]\n    Shipped on Tuesday\n    [user]\n" in shown
    assert "fp_1" in shown
    assert "blue kettle" in cli.run("cards", "--search=tuesday").out


def test_a_fingerprint_is_no_part_of_the_version(ledger, model, talk):
    ledger.submit("t2", rubric=R, text="Another")
    model.will_say(Reply(INCLUDE, fingerprint="fp_1"), Reply(INCLUDE, fingerprint="fp_2"))
    ledger.judge(R, model="m", concurrency=1)
    assert {card.ratings[0].call.system_fingerprint for card in ledger.cards()} == {"fp_1", "fp_2"}
    assert ledger.estimate(R).frame == 2


def test_a_change_starts_a_revision_and_empty_keys_do_not(ledger, cli, write, talk):
    bare = [{key: value for key, value in message.items() if value} for message in TRACE]
    for saved in (bare, {"model": "m", "messages": TRACE}):
        file = write("t.json", json.dumps(saved))
        assert not cli.json("submit", "t1", "--rubric", R, "--messages", file)["recorded"]
    longer = ledger.submit("t1", rubric=R, messages=[*TRACE, {"role": "user", "content": "Ta"}])
    assert (longer.card.revision, len(longer.card.messages)) == (2, 6)
    # Like an answer, it is not carried over to other text.
    assert ledger.submit("t1", rubric=R, text="Plain").card.messages is None


def test_a_rater_is_not_told_which_model_spoke(ledger, talk):
    ann = Client(create_app(ledger), ledger.add_user("ann", roles=["rater"]).token)
    task = ann.get("/api/v1/next", params={"rubric": R}).text
    assert "find_order" in task
    assert "sly-9" not in task
    assert ledger.card("t1").messages[2]["model"] == "sly-9"


def test_erasing_it_takes_a_note_that_quotes_a_turn(ledger, cli, talk):
    note = "They asked: Where has my blue kettle got to?"
    ledger.acting_as("ann").rate("t1", {"decision": "include"}, note=note)
    ledger.erase("t1", field="messages", reason="Private")
    assert "kettle" not in cli.run("log", "--json").out
    assert "[conversation]\n    [erased]" in cli.run("card", "t1").out
    assert (ledger.cards(search="kettle"), ledger.card("t1").status) == ([], "approved")


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        ("Hello", "must be an object"),
        ({"content": "x"}, "it has no role"),
        ({"role": "human", "content": "x"}, "role cannot be 'human'"),
        ({"role": ["user"], "content": "x"}, "role cannot be"),
        ({"role": "user", "text": "x"}, "it has no content"),
        ({"role": "assistant", "content": None}, "no content and no tool_calls"),
        ({"role": "user", "content": 7}, "text or a list of parts"),
        ({"role": "user", "content": "a\x00b"}, "NUL"),
        ({"role": "user", "content": [{"type": "tool_result"}]}, "not in the OpenAI chat form"),
        ({"role": "user", "content": [{"type": "text"}]}, "not in the OpenAI chat form"),
        ({"role": "user", "content": "x", "tool_calls": [CALL]}, "only an assistant"),
        ({"role": "assistant", "tool_calls": CALL}, "tool_calls must be a list"),
        ({"role": "assistant", "tool_calls": [CALL, {"name": "f"}]}, "its tool call 2 must"),
    ],
)
def test_a_malformed_message_is_refused_by_its_place(ledger, talk, message, cause):
    messages, before = [TRACE[0], message, TRACE[1]], ledger.position()
    with refused(InvalidInput, f"Message 2 of 3: .*{cause}"):
        ledger.submit("t2", rubric=R, messages=messages)
    if isinstance(message, dict):
        with refused(InvalidInput, "Message 2 of 3"):
            ledger.record([Submit(rubric=R, item="t2", content=Content(messages=messages))])
    assert ledger.position() == before


def test_a_text_is_headed_for_what_it_is(ledger, cli, talk):
    for heading, given in {
        "Text": {"rubric": R},
        "Answer": {"rubric": R, "query": "Why?"},
        "Claim": {"rubric": "evidence"},
    }.items():
        ledger.submit(heading.lower(), text="Words", **given)
        assert [heading, "Words"] in map(
            str.split, cli.run("card", heading.lower()).out.split("\n")
        )
