"""Tags through the API and on the pages."""

from tests.support.basics import STRONG


def test_a_pipeline_tags_items_and_finds_them(ledger, user):
    ci, a, b = user("ci", "pipeline"), *({"item": item, "rubric": "evidence"} for item in "ab")
    assert ci.call("tag", **a, tags={"arm": "x"}).status_code == 404
    ci.call("submit", **a, text="A claim", tags={"arm": "x", "run": "1"})
    batch = [
        b | {"type": "tag", "tags": {"arm": "y"}, "create": True},
        b | {"type": "rate", "scores": STRONG},
    ]
    for recorded in (True, False):
        assert [r["recorded"] for r in ci.call("batch", "k", commands=batch).json()] == [
            recorded
        ] * 2
    assert ci.call("tag", **a, tags={"run": ""}).json()["card"]["tags"] == {"arm": "x"}
    assert ci.call("tag", **a, tags={"a=b": "c"}).status_code == 422
    found = ci.get("/api/v1/cards?where=arm=y").json()["entries"]
    assert [card["item"] for card in found] == ["b"]
    [status] = ci.get("/api/v1/status?where=arm=y").json()["rubrics"]
    assert (status["items"], status["statuses"]["approved"]) == (1, 1)
    page = ci.get("/cards?where=arm=y").text
    assert "item=b" in page and "item=a" not in page
    slip = ci.get("/cards?where=arm=z")
    assert slip.status_code == 422 and "Its values: x and y" in slip.text
