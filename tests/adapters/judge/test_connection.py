"""What the judge sends over HTTP, and to whom."""

import os

import pytest

from tests.support.basics import refused
from tests.support.model_server import ModelServer, Reply
from verdict_ledger import InvalidInput
from verdict_ledger.adapters.judge.client import Endpoint

MESSAGES = [{"role": "user", "content": "Ça va?"}]


@pytest.fixture(autouse=True)
def only_a_key(monkeypatch, model):
    # Unlike the other tests, these load the certificate authorities as a user's run does.
    monkeypatch.delenv("SSL_CERT_DIR")
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("OPENAI_API_KEY", "sk-quite-secret")


@pytest.fixture
def other():
    with ModelServer() as server:
        server.will_say("From the other")
        yield server


def ask(url):
    endpoint = Endpoint(url, timeout=30, retries=0)
    try:
        return endpoint.ask("m", MESSAGES, {"seed": 7}, lambda: None)
    finally:
        endpoint.close()


@pytest.mark.parametrize("ending", ["", "/"])
def test_the_request_has_the_key_the_account_and_the_settings(ending, model, monkeypatch):
    monkeypatch.setenv("OPENAI_ORG_ID", "org-1")
    monkeypatch.setenv("OPENAI_PROJECT_ID", "project-1")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Team: Night shift\nX-Route : a:b")
    model.will_say("Oui")
    assert ask(f"{model.url}{ending}?api-version=1#part").exchange.reply == "Oui"
    [request] = model.requests
    assert request["path"] == "/v1/chat/completions?api-version=1"
    assert (request["model"], request["messages"], request["seed"]) == ("m", MESSAGES, 7)
    expected = {
        "Authorization": "Bearer sk-quite-secret",
        "Accept": "application/json",
        "Content-Type": "application/json",
        "OpenAI-Organization": "org-1",
        "OpenAI-Project": "project-1",
        "X-Team": "Night shift",
        "X-Route": "a:b",
    }
    assert {name: model.headers[name] for name in expected} == expected


def test_a_password_in_the_url_takes_the_keys_place(model):
    model.will_say("Oui")
    # The example of RFC 7617.
    ask(model.url.replace("//", "//Aladdin:open%20sesame@"))
    assert model.requests[0]["key"] == "Basic QWxhZGRpbjpvcGVuIHNlc2FtZQ=="


def test_the_key_follows_a_redirect_only_on_its_own_server(model, other):
    model.will_say(
        Reply(status=307, headers={"Location": "/v2/chat/completions"}),
        Reply(status=307, headers={"Location": f"{other.url}/chat/completions"}),
    )
    assert ask(model.url).exchange.reply == "From the other"
    keys = [request["key"] for request in model.requests + other.requests]
    assert keys == ["Bearer sk-quite-secret", "Bearer sk-quite-secret", None]


def test_the_environment_names_a_proxy_and_the_hosts_that_skip_it(model, other, monkeypatch):
    model.will_say("Direct")
    monkeypatch.setenv("HTTP_PROXY", other.url.removesuffix("/v1"))
    assert ask(model.url).exchange.reply == "From the other"
    assert other.requests[0]["path"] == f"{model.url}/chat/completions"
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    assert ask(model.url).exchange.reply == "Direct"


@pytest.mark.parametrize(
    "headers", [{"Content-Encoding": "gzip"}, {"Content-Type": "text/plain; charset=utf-16"}]
)
def test_a_body_that_cannot_be_decoded_is_worth_a_retry(headers, model):
    model.will_say(Reply("Oui", headers=headers))
    answer = ask(model.url)
    assert (answer.failure, answer.passing) == ("no_reply", True)


def test_an_address_that_cannot_be_one_is_refused_before_any_call():
    with refused(InvalidInput, "must be an http"):
        Endpoint("http://127.0.0.999/v1", timeout=30, retries=0)


def test_a_missing_file_of_certificates_is_named(model, monkeypatch, tmp_path):
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "none.pem"))
    with refused(InvalidInput, "SSL_CERT_FILE"):
        ask(model.url)
