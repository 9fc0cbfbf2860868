"""The Publish page."""

import csv
import gzip
import json
import re
from html import unescape

import pytest

from tests.adapters.web.client import Client
from tests.adapters.web.reading import errors, follow, words
from tests.support.basics import SCREENING, adopt
from tests.support.judged import items, truth, votes
from verdict_ledger.adapters.web.server import create_app


@pytest.fixture
def lead(ledger, user, tmp_path, monkeypatch):
    monkeypatch.setenv("VLEDGER_KEYS", str(tmp_path / "keys"))
    adopt(ledger, SCREENING)
    ledger.record(items(range(12)) + votes("ann", truth(range(10)), note="A private thought"))
    return user("lead", "admin")


def checking(client, data, key=""):
    fields = {"csrf": client.csrf, "back": "/publish/receipt", "form": "/publish/receipt"}
    return client.post(
        "/publish/receipt",
        data=fields | {"key": key},
        files={"receipt": ("r.json", data)},
        follow_redirects=True,
    )


def test_an_empty_ledger_offers_no_write_up(user):
    reply = user("eye", "auditor").get("/publish")
    assert "nothing to write up" in words(reply)
    assert not re.search("/publish/(export|report|backup)", reply.text)


def test_every_link_gives_its_file_and_records_nothing(ledger, lead, new_ledger, tmp_path):
    ledger.submit("c1", rubric="evidence", text="A claim")
    ledger.submit("q1", rubric="coverage", text="An answer", query="A question")
    before, landing, files = ledger.position(), lead.get("/publish"), {}
    assert "Work is left in screening: 2 to rate" in words(landing)
    for address in re.findall(r'href="(/publish/[^"]*)"', landing.text):
        reply = lead.get(unescape(address))
        assert reply.status_code == 200 and reply.content, address
        if name := re.search(f'"{ledger.name}-(.*)"', reply.headers.get("content-disposition", "")):
            files[name[1]] = reply.content
    assert ledger.position() == before and not (tmp_path / "keys").exists()
    assert files["methods.md"].decode() == ledger.methods().markdown
    assert files["flow.png"].startswith(b"\x89PNG") and b"<svg" in files["flow.svg"]
    assert files["report.html"].startswith(b"<!doctype html>")
    assert len(files["events.jsonl"].splitlines()) == before
    assert list(json.loads(files["coverage-coverage.json"])) == ["q1"]
    assert b"A claim" in files["evidence-history.json"]

    copy = files["without-text.backup"]
    assert b"private thought" in gzip.decompress(files["whole.backup"])
    assert b"private thought" in files["ratings.csv"]
    assert b"private thought" not in gzip.decompress(copy)
    (tmp_path / "copy").write_bytes(copy)
    assert new_ledger().restore(tmp_path / "copy").root == ledger.verify().root

    assert files["references-approved.ris"].count(b"TY  - ") == 4

    tab = follow(lead, landing, "screening").text
    address = re.search(r'href="([^"]*)" aria-label="Decisions as CSV"', tab)[1]
    rows = list(
        csv.DictReader(lead.get(unescape(address)).content.decode("utf-8-sig").splitlines())
    )
    assert len(rows) == 12
    assert {row["item"] for row in rows if row["status"] == "approved"} == {"i0", "i1", "i5", "i6"}


def test_the_first_checkpoint_makes_the_key_that_verifies_it(ledger, lead):
    assert "Nothing has been signed yet" in words(lead.get("/publish"))
    shown = lead.fill_in("/publish", "/publish/sign")
    assert "covers the whole log" in words(shown) and 'action="/publish/sign"' not in shown.text
    note, key = map(unescape, re.findall(r'<pre class="to-copy">(.*?)</pre>', shown.text, re.S))
    assert follow(lead, shown, "Download").text == note
    size = ledger.position()
    assert ledger.verify(checkpoint=note, key=key).extends == [size]

    ledger.record(items([12]))
    assert f"covers {size} of the {ledger.position()} events" in words(lead.get("/publish"))
    ledger.receipt("i0")
    assert follow(lead, shown, "Download").status_code == 404


def test_a_server_without_the_private_key(ledger, lead, user, tmp_path, monkeypatch):
    old, eye = ledger.receipt("i0"), user("eye", "auditor")
    receipt = lead.get("/receipt?item=i0").content
    monkeypatch.setenv("VLEDGER_KEYS", str(tmp_path / "elsewhere"))
    for reply in (eye.get("/publish"), eye.submit("/publish/sign")):
        assert not re.search('action="/publish|VLEDGER|elsewhere', reply.text)
    assert "does not have the ledger's private key" in words(eye.get("/publish"))
    assert list(errors(lead.fill_in("/publish", "/publish/new-key"))) == ["lost"]
    assert "with a new key" in words(lead.fill_in("/publish", "/publish/new-key", lost="on"))
    assert lead.submit("/publish/new-key", lost="on").status_code == 409
    assert len(ledger.signing().keys) == 2
    assert f"{old.item} in screening approved" in words(checking(eye, receipt))


def test_a_log_that_was_rolled_back_is_not_offered_for_signing(ledger, lead, new_ledger, tmp_path):
    ledger.checkpoint()
    ledger.backup(tmp_path / "old")
    ledger.record(items([12]))
    ledger.checkpoint()
    (restored := new_ledger()).restore(tmp_path / "old")
    reply = Client(create_app(restored), lead.token).get("/publish/checkpoint")
    assert "does not extend" in words(reply) and not re.search("/publish/(sign|new)", reply.text)


def test_a_receipt_is_checked(ledger, lead, new_ledger, tmp_path):
    assert list(errors(checking(lead, b"{}"))) == ["key"]
    receipt = lead.get("/receipt?item=i2").text
    for encoding in ("utf-8", "utf-8-sig", "utf-16"):
        reply = checking(lead, receipt.replace("\n", "\r\n").encode(encoding))
        assert "The receipt holds" in words(reply) and "i2 in screening rejected" in words(reply)
    assert words(lead.get(reply.url)) == words(reply)

    changed = words(checking(lead, json.dumps(json.loads(receipt) | {"status": "approved"})))
    assert "The receipt fails" in changed and "its events give 'rejected'" in changed
    for data in (b"", b"Dear editor", receipt[:99].encode()):
        assert list(errors(checking(lead, data))) == ["receipt"]
    (tmp_path / "key").write_text(own := ledger.signing().keys[0])
    assert list(errors(checking(lead, receipt, str(tmp_path / "key")))) == ["key"]

    (other := new_ledger()).submit("c1", rubric="evidence", text="A claim")
    key = other.checkpoint().key
    assert "The receipt fails" in words(checking(lead, receipt, key))
    assert "not one of this ledger's" not in words(checking(lead, receipt, f" {own} "))
    theirs = Client(create_app(other), other.add_user("x", roles=["admin"]).token)
    foreign = theirs.get("/receipt?item=c1").content
    assert "not one of this ledger's" in words(checking(lead, foreign, key))
    assert lead.post("/publish/receipt", files={"receipt": ("r", receipt)}).status_code == 403
