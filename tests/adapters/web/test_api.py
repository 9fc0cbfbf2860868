import os
import subprocess
from itertools import pairwise

import pytest

from tests.support.basics import STRONG, VLEDGER, WEAK
from verdict_ledger import Content, Submit
from verdict_ledger.adapters.web.server import create_app


def commands(*items):
    about = [{"item": item, "rubric": "evidence"} for item in items]
    return [
        c
        for a in about
        for c in (a | {"type": "submit", "text": "A"}, a | {"type": "rate", "scores": STRONG})
    ]


def test_a_batch_is_whole_and_its_key_covers_all_of_it(ledger, user):
    one, other = user("one", "pipeline"), user("other", "pipeline")
    refused = one.call("batch", key="k", commands=[*commands("a"), commands("b")[1]])
    assert (refused.status_code, ledger.cards()) == (404, [])
    assert "Command 3 of 3" in refused.json()["error"]
    first, again = (one.call("batch", key="k", commands=commands("a", "b")).json() for _ in "12")
    assert again == [result | {"recorded": False} for result in first] != first
    for changed in (commands("a"), commands("a", "b", "c")):
        assert one.call("batch", key="k", commands=changed).status_code == 409
    assert other.call("batch", key="k", commands=commands("c")).json()[0]["recorded"]
    bad = one.call("rate", item="a", rubric="evidence", scores={"rigor_score": 9})
    assert (bad.status_code, bad.json()["field"]) == (422, "rigor_score")


def test_paging_and_search_and_the_same_json_as_the_command(ledger, user, cli):
    for n in range(7):
        ledger.submit(f"a/../{n}", rubric="evidence", text=f"Größe {n % 2} 100%")
    auditor = user("a", "auditor")

    def get(path, **query):
        return auditor.get(f"/api/v1/{path}", params=query).json()

    pages = [get("cards", limit=3, offset=offset) for offset in (0, 3, 6)]
    assert [page["more"] for page in pages] == [True, True, False]
    assert [card for page in pages for card in page["entries"]] == cli.json("cards")
    assert [len(get("cards", search=s)["entries"]) for s in ("GRÖSSE /5", "%", "_")] == [1, 7, 0]
    assert [entry["position"] for entry in get("log", after=2, limit=2)["entries"]] == [3, 4]
    assert get("why", item="a/../1") == cli.json("why", "a/../1")


def test_each_rater_meets_every_item_once_in_an_order_of_their_own(ledger):
    ledger.record(
        Submit(rubric="evidence", item=f"c{n}", content=Content(text="A")) for n in range(25)
    )
    orders = []
    for rater in map(ledger.acting_as, "ab"):
        order = [None]
        while task := rater.next_task(after=order[-1]):
            assert rater.next_task(after=task.item).item != task.item or len(order) == 25
            rater.rate(task.item, WEAK)
            order.append(task.item)
        orders.append(order[1:])
    assert sorted(orders[0]) == sorted(orders[1]) == sorted(f"c{n}" for n in range(25))
    assert len(set(pairwise(orders[0])) & set(pairwise(orders[1]))) < 6


def test_schemathesis_finds_no_server_error(served, ledger, tmp_path):
    address, link = served
    ledger.seat("lead")
    ledger.open_case()
    ledger.submit("c1", rubric="evidence", text="A claim")
    # Without these it would hardly ever name an item that exists.
    (tmp_path / "schemathesis.toml").write_text(
        '[parameters]\nitem = "c1"\nrubric = "evidence"\ncase = "1"\n'
    )
    examples = os.environ.get("VLEDGER_TEST_EXAMPLES", "15")
    run = subprocess.run(
        [
            *(VLEDGER.with_name("schemathesis"), "run", f"{address}/openapi.json", "--seed=1"),
            *(
                "--checks=not_a_server_error,response_schema_conformance",
                "--phases=coverage,fuzzing",
            ),
            *(
                f"--max-examples={examples}",
                f"--header=Authorization: Bearer {link.partition('=')[2]}",
            ),
        ],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stdout[-5000:] + run.stderr
    assert ledger.verify().ok


def test_a_parameter_that_a_route_lacks_is_refused(user):
    reply = user("auditor", "auditor").get("/api/v1/cards?as-of=1")
    assert (reply.status_code, reply.json()["field"]) == (422, "as-of")


@pytest.mark.parametrize(
    ("role", "given", "kind"),
    [("pipeline", {}, "judge"), ("admin", {}, "human"), ("admin", {"model": "m1"}, "judge")],
)
def test_a_ratings_kind_follows_its_model_and_its_users_role(ledger, user, role, given, kind):
    ledger.submit("c1", rubric="evidence", text="A claim")
    reply = user("me", role).call("rate", item="c1", rubric="evidence", scores=STRONG, **given)
    assert reply.json()["card"]["ratings"][0]["kind"] == kind


def test_every_route_is_described(ledger):
    paths = create_app(ledger).openapi()["paths"]
    routes = [(path, route) for path, methods in paths.items() for route in methods.values()]
    assert [path for path, route in routes if not route.get("description")] == []
