"""`Rate` declares a rating's fields. Python, HTTP and the command each take all of them."""

from dataclasses import fields
from datetime import UTC, datetime
from inspect import signature

import pytest

from tests.adapters.web.client import Client
from tests.support.basics import STRONG
from verdict_ledger import InvalidInput, Ledger, Rate
from verdict_ledger.adapters.web.api.bodies import Rating
from verdict_ledger.adapters.web.server import create_app
from verdict_ledger.cli.main import vledger

# Only an import, a batch or a judge's run sets these.
INTERNAL = {"origin", "round", "batch", "provenance"}
FIELDS = {field.name.replace("occurred_at", "rated_at") for field in fields(Rate)} - INTERNAL
REMARKS = {"stated_verdict": "rejected", "stated_composite": 2.5, "details": {"n": 3, "by": "x"}}


def test_each_interface_takes_every_field():
    # In Python and at the terminal, the rater is whoever acts.
    assert set(signature(Ledger.rate).parameters) - {"self"} == FIELDS - {"rater"}
    options = {option.name for option in vledger.commands["rate"].params if option.expose_value}
    assert options == FIELDS - {"rater", "messages", "reply"}
    # Over HTTP, the key is a header.
    assert set(Rating.model_fields) - {"type"} == FIELDS - {"key"}


def test_each_interface_records_the_same_rating_and_refuses_a_stale_one(ledger, cli):
    client = Client(create_app(ledger), ledger.add_user("feed", roles=["pipeline"]).token)
    ledger.submit("c1", rubric="evidence", text="Old")
    stale = ledger.position()
    seen = ledger.submit("c1", rubric="evidence", text="New").position
    when = datetime(2026, 2, 1, 9, 30, tzinfo=UTC)
    given = {"scores": STRONG, "model": "m", "revision": 2} | REMARKS
    body = given | {"item": "c1", "rubric": "evidence", "rated_at": when.isoformat()}
    words = ["rate", "c1", "--by=cli", *(f"--score={name}={x}" for name, x in STRONG.items())]
    words += ["--model=m", "--revision=2", "--stated-verdict=rejected", "--stated-composite=2.5"]
    words += ["--detail=n=3", "--detail=by=x", "--rated-at=2026-02-01T10:30+01:00"]

    assert client.call("rate", **body, seen=stale).status_code == 409
    assert "The item changed" in cli.run(*words, f"--seen={stale}", code=1).err
    assert client.call("rate", **body, seen=seen).status_code == 200
    cli.run(*words, f"--seen={seen}")
    ledger.acting_as("python").rate("c1", **given, rated_at=when, seen=seen)

    ratings = [entry for entry in ledger.log(item="c1") if "scores" in entry.data]
    assert [entry.data["rater"] for entry in ratings] == ["feed", "cli", "python"]
    for entry in ratings:
        assert ({name: entry.data[name] for name in REMARKS}, entry.occurred_at) == (REMARKS, when)

    cli.run(*words, "--trial=t1")
    assert [(trial.trial, trial.items) for trial in ledger.trials()] == [("t1", 1)]


def test_a_malformed_field_is_refused(ledger, cli):
    ledger.submit("c1", rubric="evidence", text="A claim")
    before = ledger.position()
    with pytest.raises(InvalidInput, match="details must be a dict"):
        ledger.rate("c1", STRONG, details="words")
    words = ["rate", "c1", "--score=rigor_score=4", "--model=m"]
    assert "--rated-at" in cli.run(*words, "--rated-at=03/04/2026", code=2).err
    assert "NaN or infinite" in cli.run(*words, "--stated-composite=nan", code=1).err
    assert ledger.position() == before
