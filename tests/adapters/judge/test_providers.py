import json
import random
import time
from email.utils import formatdate

import pytest
from jsonschema import Draft202012Validator

from tests.adapters.judge.test_runs import GOOD, claims, number_in
from tests.support import providers
from tests.support.basics import EDGE, STRONG, WEAK, adopt, refused
from tests.support.model_server import Reply, verdict
from tests.support.providers import error, in_a_choice, reasoning_model
from verdict_ledger import Conflict, JudgeError
from verdict_ledger.adapters.judge.faults import fault_of
from verdict_ledger.adapters.judge.schemas import response_format
from verdict_ledger.adapters.judge.transport import wait_before_retry

TEXT, DRAFT = json.dumps(GOOD), json.dumps(verdict(WEAK, "rejected"))
QUOTING = json.dumps(verdict(STRONG, relevance_notes="It says </think> twice: </think>"))
JUDGE = ("judge", "--rubric=evidence", "--model=m")


def recorded_settings(ledger):
    sent = [e.data["provenance"]["settings"] for e in ledger.log() if e.data.get("provenance")]
    return [{k: v for k, v in one.items() if k != "response_format"} for one in sent]


def test_a_repair_still_shows_the_item_to_a_model_whose_context_is_full(ledger, model, cli):
    claims(ledger, 1)
    model.will_say("Let me see. " * 500, GOOD)
    assert ledger.judge("evidence", model="m").repaired == 1
    first, repair = model.requests
    room = len(providers.seen_by_ollama(first, 10**6)) + 200
    seen = providers.seen_by_ollama(repair, room)
    assert "Claim 0." in seen and "no JSON object" in seen and len(seen) <= room
    shown = cli.run("why", "c0", "--prompts").out
    assert shown.count("[system]") == 1 and "Let me see." in shown and TEXT in shown


@pytest.mark.parametrize(
    ("reply", "failure"),
    [
        (providers.AZURE_FILTER, "refused"),
        (providers.OPENROUTER_FILTER, "refused"),
        (providers.OPENAI_TOO_LONG, "cut_off"),
    ],
)
def test_items_that_a_server_declines_never_keep_the_panel_waiting(reply, failure, ledger, model):
    claims(ledger, 11)
    model.will_say(lambda request: reply if number_in(request) else verdict(EDGE))
    assert ledger.judge("evidence", model="m").judged == 1
    report = ledger.judge("evidence", model="m", panel=1)
    assert [failed.failure for failed in report.failures] == [failure] * 10
    assert (report.judged, len(model.requests)) == (1, 22)


def test_nor_do_items_that_it_rejects_again_in_words_of_its_own(ledger, model):
    claims(ledger, 9)
    model.will_say(lambda request: error(400, "Nein") if number_in(request) else verdict(EDGE))
    ledger.judge("evidence", model="m", items=["c0"])
    with pytest.raises(JudgeError, match="8 calls in a row"):
        ledger.judge("evidence", model="m")
    assert ledger.judge("evidence", model="m", panel=1).judged == 1


@pytest.mark.parametrize(
    ("reply", "kind"),
    [
        (error(400, "x", code=400, type="exceed_context_size_error"), "too_long"),
        (error(500, "the request exceeds the available context size"), "too_long"),
        (Reply(status=400, body='{"message": "The maximum context length is 9"}'), "too_long"),
        (error(400, "prompt is too long: 9 tokens > 8 maximum"), "too_long"),
        (Reply(status=413, body="<html>"), "too_long"),
        (error(400, "Provider error", metadata={"raw": providers.AZURE_FILTER.body}), "filtered"),
        (error(200, "Your input was flagged", code=403), "filtered"),
        (error(403, "Your country is not served"), "rejected"),
        (error(429, "Rate limit reached", code="rate_limit_exceeded"), "passing"),
        (Reply(status=500, body='{"error": "The runner stopped"}'), "passing"),
        (Reply(status=400, body="[]"), "rejected"),
    ],
)
def test_an_error_is_known_by_its_code_or_its_words(reply, kind):
    assert fault_of(reply.status, reply.body).kind == kind


def test_refused_settings_are_adapted_once_and_recorded_as_used(ledger, model, cli):
    claims(ledger, 5)
    model.will_say(reasoning_model(GOOD))
    shown = cli.run(*JUDGE, "--max-tokens=900", "--concurrency=1", "--limit=3").out
    assert "m refused temperature" in shown and "max_completion_tokens took its place" in shown
    assert len(model.requests) == 2 + 3
    assert ledger.judge("evidence", model="m", max_tokens=900, limit=1).judged == 1
    by_hand = {"temperature": None, "max_completion_tokens": 900}
    assert ledger.judge("evidence", model="m", settings=by_hand).adapted == []
    assert recorded_settings(ledger) == [{"max_completion_tokens": 900}] * 5


def test_a_panel_adapts_only_the_model_that_refuses(ledger, model):
    claims(ledger, 1)
    edge = verdict(EDGE)
    model.will_say(lambda r: reasoning_model(edge)(r) if r["model"] == "o" else edge)
    ledger.judge("evidence", model="m", panel=2, panel_models=["o", "m"], concurrency=1)
    assert recorded_settings(ledger) == [{"temperature": 0}, {}, {"temperature": 0.7}]


def test_any_other_refused_setting_stops_the_run_and_records_nothing(ledger, model):
    claims(ledger, 20)
    model.will_say(reasoning_model(GOOD))
    with refused(JudgeError, "--setting top_p=null"):
        ledger.judge("evidence", model="m", settings={"top_p": 0.5})
    assert recorded_settings(ledger) == [] and len(model.requests) <= 8


@pytest.mark.parametrize("trial", [None, "t"])
def test_a_failure_from_before_adapting_is_asked_again(trial, ledger, model):
    claims(ledger, 3)
    model.will_say(providers.AZURE_FILTER, reasoning_model(GOOD))
    report = ledger.judge("evidence", model="m", trial=trial, concurrency=1)
    assert (report.planned, report.judged, report.failed) == (3, 3, 0)
    assert recorded_settings(ledger) == [{}] * 3


def test_an_adapted_trial_goes_on_as_one_version(ledger, model):
    claims(ledger, 4)
    model.will_say(reasoning_model(GOOD))
    options = {"model": "m", "trial": "t", "limit": 1}
    ledger.judge("evidence", **options)
    # Even if the server has come to take a temperature.
    model.will_say(GOOD)
    ledger.judge("evidence", **options)
    ledger.judge("evidence", **options, settings={"temperature": None})
    with pytest.raises(Conflict, match="other settings"):
        ledger.judge("evidence", **options, temperature=1)
    [trial] = ledger.trials()
    assert (trial.settings, trial.items, recorded_settings(ledger)) == ({}, 3, [{}] * 3)
    assert len(model.requests) == 1 + 3 and ledger.verify().ok


def test_a_trial_that_began_with_a_setting_is_not_continued_without_it(ledger, model):
    claims(ledger, 2)
    model.will_say(GOOD, reasoning_model(GOOD))
    ledger.judge("evidence", model="m", trial="t", limit=1)
    with pytest.raises(JudgeError, match="does not take temperature"):
        ledger.judge("evidence", model="m", trial="t")
    assert recorded_settings(ledger) == [{"temperature": 0}]


def text_part(text):
    return {"type": "text", "text": text}


def test_only_what_follows_the_thinking_is_read(ledger, model):
    thinking = {"type": "thinking", "thinking": [text_part(DRAFT)]}
    good = [
        f"Perhaps {DRAFT}. No.\n</think>\n\n{TEXT}",
        f'It starts {{"verdict": "rej\n</think>{TEXT}',
        f"<think>It says </think> and {DRAFT}</think>{TEXT}",
        QUOTING,
        f"{DRAFT}</think>```json\n{QUOTING}\n```",
        [thinking, text_part(TEXT[:30]), text_part(TEXT[30:])],
    ]
    bad = [f"{DRAFT}</think>I cannot say.", f"<think>{DRAFT}", [thinking]]
    declined = [{"type": "refusal", "refusal": "No."}]
    replies = [*good, *bad, declined]
    claims(ledger, len(replies))
    model.will_say(lambda request: replies[number_in(request)])
    report = ledger.judge("evidence", model="m")
    assert (report.judged, report.repaired) == (6, 0)
    assert all(ledger.card(f"c{n}").ratings[0].scores == STRONG for n in range(6))
    failures = sorted((failed.item, failed.failure) for failed in report.failures)
    assert [failure for _, failure in failures] == ["unusable"] * 3 + ["refused"]


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (error(200, "Upstream is down", code=502), "Upstream is down"),
        (in_a_choice(error={"code": 429, "message": "Slow down"}), "Slow down"),
        (in_a_choice(), '"finish_reason": "error"'),
    ],
)
def test_an_error_that_comes_with_a_200_is_retried_and_not_repaired(reply, cause, ledger, model):
    claims(ledger, 1)
    model.will_say(reply, reply, GOOD)
    [failed] = ledger.judge("evidence", model="m", retries=0).failures
    assert (failed.failure, len(model.requests)) == ("no_reply", 1) and cause in failed.detail
    report = ledger.judge("evidence", model="m")
    assert (report.judged, report.repaired, len(model.requests)) == (1, 0, 3)


@pytest.mark.parametrize("reply", [providers.NO_QUOTA, error(200, "No credits", code=402)])
def test_a_spent_account_stops_the_run_at_once(reply, ledger, model):
    claims(ledger, 20)
    model.will_say(reply)
    with pytest.raises(JudgeError, match="Check the account's credit"):
        ledger.judge("evidence", model="m")
    assert recorded_settings(ledger) == [] and len(model.requests) <= 4


def test_blank_lines_do_not_put_off_the_deadline(ledger, model):
    claims(ledger, 1)
    model.will_say(Reply(GOOD, stall=5), Reply(GOOD, stall=0.1))
    [failed] = ledger.judge("evidence", model="m", timeout=0.5, retries=0).failures
    assert "timed out" in failed.detail
    assert ledger.judge("evidence", model="m").judged == 1


def test_a_body_that_breaks_off_is_a_lost_connection(ledger, model):
    claims(ledger, 1)
    model.will_say(Reply(GOOD, headers={"Content-Length": 10**5, "Connection": "close"}))
    [failed] = ledger.judge("evidence", model="m", retries=0).failures
    assert "connection was lost" in failed.detail


def test_a_retry_waits_as_told_but_not_for_long():
    in_a_minute = formatdate(time.time() + 60, usegmt=True)
    assert 30 < wait_before_retry(0, {"retry-after": in_a_minute}) <= 60
    assert wait_before_retry(0, {"retry-after": "121"}) is None
    assert wait_before_retry(0, {"x-should-retry": "false"}) is None
    assert all(6 <= wait_before_retry(99, {"retry-after": x}) <= 8 for x in ("nan", "-1", "soon"))


def test_a_label_with_quotation_marks_is_asked_for_and_still_checked(ledger, model):
    adopt(ledger, """name = "t"\ndimensions.d = {type = "nominal", labels = ['a "b"', "c"]}""")
    ledger.submit("i", rubric="t", text="Hello")
    replies = ({"d": {"reason": "", "score": score}} for score in ("a b", 'a "b"'))
    model.will_say(*map(providers.strict_model, replies))
    assert ledger.judge("t", model="m").repaired == 1
    assert ledger.card("i").ratings[0].scores == {"d": 'a "b"'}


def test_a_server_that_takes_no_enum_of_numbers_is_given_their_range(ledger, model):
    adopt(ledger, 'name = "t"\ndimensions.d = {type = "ordinal", labels = [1, 3, 5]}')
    for item in "ij":
        ledger.submit(item, rubric="t", text="Hello")
    model.will_say(*(providers.gemini({"d": {"reason": "", "score": n}}) for n in (2, 2, 3)))
    report = ledger.judge("t", model="m", concurrency=1)
    assert (report.judged, report.repaired, len(model.requests)) == (2, 1, 4)
    sent = model.requests[-1]["response_format"]["json_schema"]["schema"]["properties"]["d"]
    assert sent["properties"]["score"] == {"type": "integer", "minimum": 1, "maximum": 5}


def test_a_loosened_schema_takes_all_that_the_whole_one_does():
    chance = random.Random(7)

    def schema_and_value(depth):
        if not depth:
            values = chance.choice([['"', "a"], ["a\nb"], ["a", "b"], [1, 5, 3], [0.5, 2]])
            value = chance.choice(values)
            return chance.choice([{"enum": values}, {"const": value}]), value
        inner, value = schema_and_value(depth - 1)
        return chance.choice(
            [
                ({"properties": {"const": inner}}, {"const": value}),
                ({"items": inner}, [value]),
                ({"prefixItems": [inner]}, [value]),
                ({"anyOf": [inner, {"type": "null"}]}, value),
            ]
        )

    for _ in range(200):
        schema, value = schema_and_value(chance.randrange(4))
        sent = response_format(schema, string_enums=True)
        assert Draft202012Validator(sent["json_schema"]["schema"]).is_valid(value)
        assert set(providers.enum_values({"response_format": sent})) <= {"a", "b"}
        assert "\\" not in json.dumps(sent)
    assert not response_format({"properties": {'"': {}}})["json_schema"]["strict"]


def test_a_run_that_mostly_failed_says_so_first_and_can_fail_a_pipeline(ledger, model, cli):
    claims(ledger, 4)
    model.will_say(lambda request: providers.AZURE_FILTER if number_in(request) else GOOD)
    assert cli.run(*JUDGE).out.startswith("Most calls failed: 3 of 4.\n")
    cli.run(*JUDGE, "--rater=a", "--max-failures=0.75")
    assert "3 of 4 calls" in cli.run(*JUDGE, "--rater=b", "--max-failures=0.7", code=3).err
    cli.run(*JUDGE, "--max-failures=0.7", code=3)
    cli.run(*JUDGE, "c0", "--max-failures=0")
    assert "Most" not in cli.run(*JUDGE, "c0", "c1", "--rater=c").out
    for share in ("5", "nan"):
        cli.run(*JUDGE, f"--max-failures={share}", code=2)


@pytest.mark.parametrize(
    ("status", "message", "advice"),
    [
        (400, "Your credit balance is too low to access the API.", "credit"),
        (403, "Key limit exceeded", "credit"),
        (400, "API key not valid. Please pass a valid API key.", "Check the key"),
    ],
)
def test_an_account_s_fault_stops_the_run_under_any_status(status, message, advice, ledger, model):
    for item in "abc":
        ledger.submit(item, rubric="evidence", text="A claim")
    model.will_say(Reply(status=status, body=json.dumps({"error": {"message": message}})))
    with pytest.raises(JudgeError, match=advice):
        ledger.judge("evidence", model="m", concurrency=1)
    assert len(model.requests) == 1 and not ledger.card("a").failures


def test_a_draft_in_mistral_s_brackets_is_not_the_rating(ledger, model):
    ledger.submit("c1", rubric="evidence", text="A claim")
    draft, final = (json.dumps(verdict(scores)) for scores in (WEAK, STRONG))
    model.will_say(Reply(content=f"[THINK]{draft}[/THINK]{final}"))
    ledger.judge("evidence", model="m")
    assert ledger.card("c1").ratings[0].scores == STRONG
