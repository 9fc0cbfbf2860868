"""The lengths that Ollama cuts a prompt to come from its runners, and its llm/llama_server.go."""

import pytest

from tests.adapters.judge.test_runs import GOOD
from tests.support.model_server import Reply
from verdict_ledger.adapters.judge.client import Endpoint

CUTS = {
    "to the context": lambda context: context,
    "to half": lambda context: context - (context - 5) // 2,
}


def ollama(context, cut, *, thinking=0, fingerprint="fp_ollama"):
    """A word takes one token, and a Chinese character too. The reply takes 200."""

    def reply(request):
        text = " ".join(message["content"] for message in request["messages"])
        whole, probe = len(text.split()) + text.count("字"), request.get("max_tokens") == 1
        whole += 0 if probe else thinking
        return Reply(
            "{" if probe else GOOD,
            finish="length" if probe else "stop",
            prompt_tokens=whole if whole < context else CUTS[cut](context),
            completion_tokens=1 if probe else 200,
            fingerprint=fingerprint,
        )

    return reply


@pytest.fixture
def ask(model):
    endpoint = Endpoint(model.url, timeout=30, retries=0)

    def ask(text, *replies):
        model.will_say(*replies)
        return endpoint.ask("m", [{"role": "user", "content": text}], {}, lambda: None).failure

    yield ask
    endpoint.close()


@pytest.mark.parametrize("cut", CUTS)
@pytest.mark.parametrize("context", [4096, 10_000])
@pytest.mark.parametrize(
    ("beyond", "failure"), [(-300, None), (-100, "cut_off"), (1, "cut_off"), (9_000, "cut_off")]
)
def test_ollama_must_have_room_for_the_prompt_and_the_reply(ask, cut, context, beyond, failure):
    assert ask("字" * (context + beyond - 1), ollama(context, cut)) == failure


def test_a_short_prompt_or_another_server_is_asked_once(ask, model):
    assert ask("word " * 1_500, ollama(4096, "to half")) is None
    assert ask("word " * 3_000, ollama(4096, "to half", fingerprint=None)) is None
    assert len(model.requests) == 2


def test_thinking_that_is_counted_with_the_prompt_is_no_cut(ask):
    assert ask("word " * 2_500, ollama(4096, "to half", thinking=600)) is None


def test_a_reply_that_cannot_be_checked_is_no_rating(ask):
    assert ask("word " * 2_500, ollama(4096, "to half"), Reply(status=500)) == "no_reply"


def test_a_count_below_the_words_shows_a_cut_through_any_gateway(ask):
    assert ask("word " * 4_097, ollama(4096, "to half", fingerprint=None)) == "cut_off"
    assert ask("word " * 4_097, Reply(GOOD, prompt_tokens=0)) is None
    assert ask("word " * 900, Reply(GOOD, prompt_tokens=10)) is None
    assert ask("-" * 50_000 + " हिन्दी" * 2_000, Reply(GOOD, prompt_tokens=2_800)) is None


def test_a_rating_made_without_the_rubric_is_a_failure_that_says_what_to_do(ledger, model, cli):
    ledger.submit("c1", rubric="evidence", text="Walking lowers blood pressure. " * 2_000)
    model.will_say(Reply(GOOD, prompt_tokens=2_051))
    shown = cli.run("judge", "--rubric=evidence", "--model=m", code=1).out
    card = ledger.card("c1")
    assert (card.ratings, card.failures[0].failure, len(model.requests)) == ([], "cut_off", 1)
    assert "OLLAMA_CONTEXT_LENGTH" in shown
