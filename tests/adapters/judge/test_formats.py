import json
import threading

import pytest

from tests.adapters.judge.test_runs import GOOD, claims
from tests.support.basics import adopt
from tests.support.model_server import Reply
from tests.support.providers import error
from verdict_ledger import JudgeError
from verdict_ledger.adapters.judge.faults import fault_of
from verdict_ledger.adapters.judge.transport import wait_before_retry

_BOUNDS = "output_config.format.schema: For 'number' type, properties maximum, minimum are not"
NO_BOUNDS = error(
    400, "Provider returned error", metadata={"raw": error(400, f"{_BOUNDS} supported").body}
)
NO_FORMAT = error(400, "This response_format type is unavailable now", type="invalid_request_error")


def score(value):
    return {"minimum": {"reason": "", "score": value}}


@pytest.fixture
def numbers(ledger):
    """A dimension may have a keyword's name."""
    adopt(ledger, 'name = "t"\ndimensions.minimum = {type = "number", min = 0, max = 10}')
    for item in "abcd":
        ledger.submit(item, rubric="t", text="Hello")
    return ledger


def formats(ledger):
    calls = [entry.data["provenance"] for entry in ledger.log() if entry.data.get("provenance")]
    return [call["settings"].get("response_format") for call in calls]


def test_calls_that_are_refused_together_drop_only_the_bounds(numbers, model):
    together = threading.Barrier(4, timeout=30)

    def claude(request):
        if "maximum" in json.dumps(request["response_format"]):
            together.wait()
            return NO_BOUNDS
        return score(3 if "cannot be used" in request["messages"][1]["content"] else 11)

    model.will_say(claude)
    report = numbers.judge("t", model="m")
    assert (report.judged, report.repaired) == (4, 4)
    assert report.adapted == ["m refused minimum and maximum, so only the prompt gave the bounds."]
    asked = [one["json_schema"]["schema"]["properties"]["minimum"] for one in formats(numbers)]
    assert [one["properties"]["score"] for one in asked] == [{"type": "number"}] * 4


@pytest.mark.parametrize(("refusal", "refused"), [(NO_FORMAT, 1), (NO_BOUNDS, 2)])
def test_then_the_format_goes_and_the_prompt_still_has_the_schema(refusal, refused, numbers, model):
    model.will_say(lambda request: refusal if "response_format" in request else score(3))
    report = numbers.judge("t", model="m", concurrency=1)
    assert (report.judged, len(model.requests), len(report.adapted)) == (4, 4 + refused, refused)
    assert "refused response_format" in report.adapted[-1] and formats(numbers) == [None] * 4
    assert '"maximum":10' in model.requests[-1]["messages"][0]["content"]


def test_a_trial_goes_on_without_the_format(ledger, model):
    claims(ledger, 2)
    model.will_say(lambda request: NO_FORMAT if "response_format" in request else GOOD)
    assert [ledger.judge("evidence", model="m", trial="t", limit=1).judged for _ in "12"] == [1, 1]


def test_a_format_that_the_user_chose_is_not_dropped(ledger, model):
    claims(ledger, 1)
    model.will_say(NO_FORMAT)
    with pytest.raises(JudgeError, match="does not take response_format"):
        ledger.judge("evidence", model="m", settings={"response_format": {"type": "json_object"}})
    assert len(model.requests) == 1


@pytest.mark.parametrize(
    ("words", "part"),
    [
        ("output_format.schema: For 'integer' type, property 'minimum' is not supported", "bounds"),
        ("response_format.type `json_schema` is unavailable now", "format"),
        ("Unsupported value: 'temperature' does not support 0", None),
        ("max_tokens is above the maximum", None),
    ],
)
def test_a_refusal_names_the_part(words, part):
    assert fault_of(400, error(400, words).body).refused_part == part


def gemini_is_busy(delay):
    details = [{"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": delay}]
    fault = {"code": 429, "message": "You exceeded your current quota", "details": details}
    return Reply(status=429, body=json.dumps([{"error": fault}], indent=2))


def test_gemini_s_wait_is_read_from_the_body(ledger, model):
    claims(ledger, 1)
    assert wait_before_retry(0, {}, fault_of(429, gemini_is_busy("37.5s").body).delay) == 37.5
    model.will_say(gemini_is_busy("0.001s"), gemini_is_busy("3600s"), GOOD)
    [failed] = ledger.judge("evidence", model="m").failures
    assert (failed.failure, len(model.requests)) == ("no_reply", 2)
