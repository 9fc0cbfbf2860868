import logging
import os
import signal
import socket
import threading

import pytest

from tests.support.basics import EDGE, SCREENING, STRONG, WEAK, adopt, rate_all, refused
from tests.support.forks import forked, run_command
from tests.support.model_server import Reply, verdict
from verdict_ledger import Content, InvalidInput, JudgeError, Refused, Submit

GOOD = verdict(STRONG)


def claims(ledger, count):
    ledger.record(
        Submit(rubric="evidence", item=f"c{n}", content=Content(text=f"Claim {n}."))
        for n in range(count)
    )


def number_in(request):
    return int(request["messages"][1]["content"].split('"text": "')[1].split()[1].strip('."'))


def asked(model):
    numbers = [number_in(request) for request in model.requests]
    model.requests.clear()
    return numbers


def test_retries_wait_as_the_server_says(ledger, model):
    claims(ledger, 1)
    busy = Reply(status=429, headers={"Retry-After": 1})
    model.will_say(busy, Reply(status=500, headers={"Retry-After-Ms": 1}), GOOD)
    report = ledger.judge("evidence", model="m")
    assert (report.judged, report.failed, len(model.requests)) == (1, 0, 3)
    # Unprompted, the client would have waited half a second at most.
    assert model.requests[1]["at"] - model.requests[0]["at"] >= 1


def test_a_time_out_is_a_failure(ledger, model):
    claims(ledger, 1)
    model.will_say(Reply(GOOD, delay=3))
    [failed] = ledger.judge("evidence", model="m", timeout=0.1, retries=0).failures
    assert (failed.failure, ledger.card("c0").status) == ("no_reply", "pending")


def test_a_server_that_keeps_failing_stops_the_run(ledger, model):
    claims(ledger, 50)
    model.will_say(GOOD, Reply(status=500))
    with pytest.raises(JudgeError, match="8 calls in a row got no reply, with 1 judged"):
        ledger.judge("evidence", model="m", retries=0, concurrency=1)
    assert len(model.requests) <= 10


def test_no_endpoint_a_dead_one_and_a_wrong_model_record_nothing(ledger, model, monkeypatch):
    claims(ledger, 20)
    before = ledger.position()
    model.will_say(Reply(status=404, body="no such model"))
    with refused(JudgeError, "no such model Check --model"):
        ledger.judge("evidence", model="m")
    with socket.socket() as closed, pytest.raises(JudgeError, match="Cannot reach"):
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}/v1"
        ledger.judge("evidence", model="m", base_url=url, retries=0)
    monkeypatch.delenv("OPENAI_BASE_URL")
    with pytest.raises(InvalidInput, match="no default endpoint"):
        ledger.judge("evidence", model="m")
    assert ledger.position() == before


def test_calls_overlap_up_to_the_bound(ledger, model):
    claims(ledger, 12)
    together = threading.Barrier(4, timeout=30)
    model.will_say(lambda request: (together.wait(), GOOD)[1])
    assert ledger.judge("evidence", model="m", concurrency=4).judged == 12
    assert model.most_active == 4


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_an_interrupted_run_is_not_paid_for_twice(how, ledger, model, cli):
    claims(ledger, 10)
    stuck = threading.Event()

    def last(request):
        while sum(card.status == "approved" for card in ledger.cards()) < 4:
            pass
        stuck.set()
        return Reply(GOOD, delay=1)

    model.will_say(*[GOOD] * 4, last)
    words = ["judge", "--rubric=evidence", "--model=m", "--concurrency=1"]
    with forked(run_command, *words, env=cli.env) as process:
        assert stuck.wait(60)
        os.kill(process.pid, how)
        process.wait()
        assert "Traceback" not in process.stderr.read()
    first = asked(model)
    model.will_say(GOOD)
    cli.run(*words)
    # An interrupt lets the call in flight finish; a kill loses that one alone.
    kept = first if how == signal.SIGINT else first[:4]
    assert sorted(kept + asked(model)) == list(range(10))


def test_again_goes_round_once_however_it_is_split_and_feeds_the_monitor(ledger, model):
    claims(ledger, 6)
    for n in range(6):
        ledger.rate(f"c{n}", STRONG)
    model.will_say(GOOD)

    def run(**options):
        ledger.judge("evidence", model="m", **options)
        return asked(model)

    assert sorted(run(limit=2) + run()) == list(range(6))
    assert run() == []
    assert sorted(run(again=True, limit=4) + run(again=True)) == list(range(6))
    assert len(run(again=True)) == 6
    assert [len(run(again=True, run="june")) for _ in range(2)] == [6, 0]
    assert {series.observations for series in ledger.drift().series} == {24}


def test_a_panel_hears_only_borderline_claims_and_resumes(ledger, model):
    claims(ledger, 2)
    model.will_say(
        lambda r: (
            verdict(WEAK if r["model"] == "p1" else [STRONG, EDGE][number_in(r)])
            if r["model"] != "p2"
            else Reply(status=400)
        )
    )
    options = {"model": "m", "panel": 2, "panel_models": ["p1", "p2"]}
    assert ledger.judge("evidence", **options).failed == 1
    assert sorted(r["temperature"] for r in model.requests) == [0, 0, 0.7, 0.7]
    model.will_say(GOOD)
    assert ledger.judge("evidence", **options).planned == 1
    assert [[r.rater for r in card.ratings] for card in ledger.cards()] == [
        ["judge"],
        ["judge", "judge-1", "judge-2"],
    ]


def test_a_verdict_stays_with_the_revision_that_the_judge_saw(ledger, model):
    claims(ledger, 1)
    model.will_say(lambda request: (ledger.submit("c0", rubric="evidence", text="New"), GOOD)[1])
    assert ledger.judge("evidence", model="m").judged == 1
    assert (ledger.card("c0").revision, ledger.card("c0").status) == (2, "pending")


def test_failures_are_counted_beside_agreement_and_not_in_it(ledger, model):
    adopt(ledger, SCREENING)
    words = ["exclude", "include"]
    rate_all(ledger, "screening", "decision", A=[words[x] for x in (1, 1, 0, 0, 1, 1)])
    answers = [{"decision": {"score": words[x], "reason": ""}} for x in (1, 0, 0, 0)]
    model.will_say(lambda request: [*answers, "error", "error"][number_in(request)])
    ledger.judge("screening", model="m")
    found = ledger.agreement("screening")
    assert (found.coefficients["cohen"].value, found.items, found.failures) == (0.5, 4, 2)
    assert ledger.verify().ok
    with pytest.raises(Refused, match="is a person"):
        ledger.judge("screening", model="m", rater="A")
    assert ledger.judge("screening", model="m", rater="Judge", dry_run=True).already_judged == 4
    assert ledger.add_user("a").name == "A"
    assert ledger.acting_as("a").next_task() is None and ledger.acting_as("a").task("i0").finished


def test_no_secret_reaches_the_ledger_a_log_or_an_error(ledger, model, cli, owner, caplog):
    claims(ledger, 3)
    caplog.set_level(logging.INFO)
    key, env = "sk-quite-secret", {"OPENAI_API_KEY": "sk-quite-secret\n"}
    words = ["judge", "--rubric=evidence", "--model=m", "--concurrency=1"]
    echo = verdict(STRONG, relevance_notes=key)
    model.will_say(echo, Reply(status=400, body=key), Reply(status=401, body=f"Bad key {key}"))
    runs = [cli.run(*words, env=env, code=1)]
    assert model.requests[0]["key"] == f"Bearer {key}" and "401" in runs[0].err
    logged = caplog.text
    model.will_say(GOOD)
    url = model.url.replace("//", "//user:url-secret-1@") + "?api-key=url-secret-2"
    runs += [cli.run(*words, "--base-url", url), cli.run("why", "c0", "--prompts")]
    assert model.requests[-1]["path"].endswith("completions?api-key=url-secret-2")
    runs.append(cli.run(*words, env={"OPENAI_API_KEY": f"{key}\nx"}, code=1))
    runs.append(cli.run(*words, "--again", "--setting", f"user={key}", env=env, code=1))
    stored = b"".join(state for (state,) in owner.execute("SELECT state FROM ledger_readable"))
    assert "-secret" not in f"{runs}{stored}{logged}"
