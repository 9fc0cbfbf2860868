"""A table's `messages` and `prompt_id` columns."""

import json

import pytest

from tests.adapters.files.saving import json_lines
from tests.support.basics import SCREENING, adopt, refused
from verdict_ledger import ImportRefused, InvalidInput, Refused

R = "screening"
CALL = {"id": "c1", "type": "function", "function": {"name": "find", "arguments": '{"q": "é"}'}}
CHAT = [
    {"role": "user", "content": 'Find "it",\r\nplease'},
    {"role": "assistant", "tool_calls": [CALL]},
    {"role": "tool", "tool_call_id": "c1", "content": "=1"},
]
JUDGED = "item,rater,kind,decision,prompt_id,rated_at\n"


@pytest.fixture
def take(ledger, write):
    adopt(ledger, SCREENING)

    def take(text, name="table.csv", **options):
        return ledger.import_files(write(name, text), rubric=R, **options)

    return take


@pytest.mark.parametrize("ending", ["csv", "xlsx", "jsonl"])
def test_conversations_come_back_from_an_export(ledger, new_ledger, take, tmp_path, ending):
    padded = [CHAT[0], CHAT[1] | {"content": None}, CHAT[2]]
    rows = [["item", "messages", "text"], ["c", padded, None], ["t", None, "Plain"]]
    take(json_lines(rows), "chats.jsonl")
    take(JUDGED + "c,judge,judge,include,v1,\n")
    for format, options in (("ratings", {}), ("cards", {"columns": {"decision": ""}})):
        ledger.export(format, path := tmp_path / f"{format}.{ending}")
        adopt(copy := new_ledger(), SCREENING)
        for each in (copy, ledger):
            report = each.import_files(path, rubric=R, **options)
            found = {card.item: (card.text, card.messages) for card in each.cards()}
            assert found == {"c": (None, CHAT), "t": ("Plain", None)}
        assert (report.items.recorded, report.ratings.recorded) == (0, 0)


def test_a_malformed_message_is_named_by_its_row_and_place(take):
    rows = [["item", "messages"], ["a", CHAT], ["b", [CHAT[0], {"content": "Hi"}]], ["c", "[{"]]
    with refused(ImportRefused, "row 2, column messages: Message 2 of 2: it has no role") as caught:
        take(json_lines(rows), "chats.jsonl")
    assert "not valid JSON. If this column holds no" in str(caught.value.report.problems[1])


def test_a_plain_column_of_that_name_is_not_read(ledger, take):
    report = take("item,text,messages\na,Hello,3\nb,Bye,[deleted]\n")
    assert (report.files[0].ignored_columns, ledger.card("a").messages) == (["messages"], None)
    odd = json.dumps([{"item": "c", "text": "Hi", "messages": [{"from": "ann"}]}])
    with refused(ImportRefused, "leave it out with --column messages="):
        take(odd, "odd.json")
    assert take(odd, "odd.json", columns={"messages": ""}).items.recorded == 1


def prompts(ledger):
    ratings = [entry.data for entry in ledger.log() if "scores" in entry.data]
    return [(data.get("provenance") or {}).get("prompt_id") for data in ratings]


def test_the_same_scores_under_another_prompt_are_a_new_rating(ledger, take):
    for prompt in ("v1", "v1", "v2", "", "v1"):
        take(f"{JUDGED}a,judge,judge,include,{prompt},\n")
    assert take(JUDGED + "a,ann,human,include,v1,\n").files[0].ignored_columns == ["prompt_id"]
    assert prompts(ledger) == ["v1", "v2", None]


@pytest.mark.parametrize(("time", "expected"), [("2026-01-01", [None]), ("", [None, "v1"])])
def test_only_a_time_shows_that_a_rating_with_no_prompt_is_the_same(ledger, take, time, expected):
    for prompt in ("", "v1"):
        take(f"{JUDGED}a,judge,judge,include,{prompt},{time}\n")
    assert prompts(ledger) == expected


def test_ids_of_inputs_are_not_taken_for_versions_of_the_judge(ledger, take):
    table = JUDGED + "".join(f"a{n},judge,judge,include,p{n // 2},\n" for n in range(8))
    with refused(InvalidInput, "4 values in judge's ratings of 8 items.*--column prompt_id=\\."):
        take(table, skip_invalid=True)
    assert take(table, columns={"prompt_id": "prompt_id"}, dry_run=True).ratings.recorded == 8
    take(table, columns={"prompt_id": ""}, tags=["prompt_id"])
    assert (prompts(ledger), ledger.card("a7").tags) == ([None] * 8, {"prompt_id": "p3"})
    compared = JUDGED + "".join(f"b,judge,judge,include,v{n},\n" for n in range(12))
    assert take(compared).ratings.recorded == 12


def test_a_trial_takes_one_prompt(ledger, take):
    take("item,text\na,One\nb,Two\n")
    first, second = "a,judge,judge,include,v1,\n", "b,judge,judge,include,v2,\n"
    with refused(Refused, "A trial is of one prompt_id"):
        take(JUDGED + first + second, trial="t")
    assert [take(JUDGED + first, trial="t").ratings.recorded for _ in range(2)] == [1, 0]
    with refused(Refused, "already a trial 't', with the prompt v1"):
        take(JUDGED + second, trial="t")
