from concurrent.futures import ThreadPoolExecutor
from threading import Event, Semaphore

from tests.adapters.web.client import Client
from tests.support.basics import SCREENING, STRONG
from verdict_ledger import Ledger
from verdict_ledger.adapters.web import capacity

ITEM = {"item": "c1", "rubric": "evidence"}


def test_a_third_long_request_waits_its_turn_while_others_go_on(ledger, app, user, monkeypatch):
    ledger.submit("c1", rubric="evidence", text="A claim")
    begun, finish, summary = Semaphore(0), Event(), Ledger.summary

    def slow_summary(self, **options):
        begun.release()
        finish.wait(60)
        return summary(self, **options)

    monkeypatch.setattr(Ledger, "summary", slow_summary)
    other, past = user("other", "auditor"), {"as_of": 2}
    token = ledger.add_user("busy", roles=["admin"]).token
    with Client(app, token) as busy, ThreadPoolExecutor(3) as pool:
        slow = [pool.submit(busy.get, "/api/v1/status", params=past) for _ in range(2)]
        try:
            assert begun.acquire(timeout=60) and begun.acquire(timeout=60)
            with monkeypatch.context() as impatient:
                impatient.setattr(capacity, "WAIT_SECONDS", 0.01)
                for reply in (busy.call("replay", toml=SCREENING), busy.get("/overview")):
                    assert (reply.status_code, reply.headers["Retry-After"]) == (429, "5")
            slow.append(pool.submit(busy.get, "/cards"))
            assert busy.call("rate", **ITEM, scores=STRONG).status_code == 200
            assert busy.get("/api/v1/why", params=ITEM | past).status_code == 200
            assert other.get("/api/v1/overview", params=past).status_code == 200
            assert not slow[-1].done()
        finally:
            finish.set()
        assert [reply.result().status_code for reply in slow] == [200, 200, 200]
        assert busy.get("/api/v1/overview", params=past).status_code == 200


def test_a_receipt_of_the_past_says_so_in_its_name(ledger, user):
    ledger.submit("c1", rubric="evidence", text="A claim")
    reply = user("a", "auditor").get("/receipt", params=ITEM | {"as_of": 2})
    assert 'filename="receipt-c1-as-of-2.json"' in reply.headers["Content-Disposition"]
