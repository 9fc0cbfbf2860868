import json
from io import BytesIO

from tests.adapters.web.client import Client
from verdict_ledger.adapters.web.server import create_app


def test_the_api_erases_one_field_or_several(ledger):
    ledger.submit("c1", rubric="evidence", text="A claim", evidence="A trial", source="a.pdf")
    admin = Client(create_app(ledger), ledger.add_user("chief", roles=["admin"]).token)
    assert admin.call("erase", item="c1", field="text", reason="r").json()["texts"] == 1
    assert ledger.card("c1").evidence == "A trial"
    both = admin.call("erase", item="c1", field=["evidence", "source"], reason="r")
    assert both.json()["texts"] == 2


def test_papers_whose_names_were_erased_stay_apart_in_a_history(ledger):
    for item in "abc":
        ledger.submit(item, rubric="evidence", text="A claim", source=f"{item}-private.pdf")
    ledger.erase(matching="private", reason="r")
    ledger.export("history", output := BytesIO())
    papers = [version["review"] for [version] in json.loads(output.getvalue()).values()]
    claims = [[claim["claim_id"] for claim in paper["Requirement(s)"]] for paper in papers]
    assert claims == [["a"], ["b"], ["c"]]
