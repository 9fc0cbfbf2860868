"""What the log gives out, and to whom."""

import gzip
from hashlib import sha256
from itertools import islice

from tests.support.basics import STRONG

EVENTS = "/publish/export?format=events&type=jsonl"


def test_the_senates_events_need_the_right_to_see_it(ledger, user):
    pipeline, auditor = user("ci", "pipeline"), user("audit", "auditor")
    ledger.submit("c1", rubric="evidence", text="A claim")
    ledger.acting_as("ann").rate("c1", STRONG)
    ledger.seat("lead")
    ledger.propose(ledger.open_case(reason="A doubt").case, "suspend", rater="ann")
    ledger.vote("1", True, reason="In confidence")
    ledger.submit("c2", rubric="evidence", text="A claim")

    def types_read(client):
        types, page = [], {"entries": [{"position": 0}], "more": True}
        while page["more"]:
            query = {"limit": 2, "after": page["entries"][-1]["position"]}
            page = client.get("/api/v1/log", params=query).json()
            types += [entry["type"].removesuffix(".v1") for entry in page["entries"]]
        return types

    assert types_read(pipeline) == [
        *("user.added", "user.added", "rubric.adopted"),
        *("item.submitted", "rating.scored", "item.submitted"),
    ]
    assert len(types_read(auditor)) == ledger.position() and "vote.cast" in types_read(auditor)
    assert pipeline.get(EVENTS).status_code == 403
    assert "format=events" not in pipeline.get("/publish").text
    assert "format=events" in auditor.get("/publish").text
    assert "In confidence" in auditor.get(EVENTS).text


def test_only_a_backup_has_a_tokens_hash(ledger, user, cli, tmp_path):
    admin = user("boss", "admin")
    ledger.submit("c1", rubric="evidence", text="A claim")
    digest = sha256(admin.token.encode()).hexdigest()
    ledger.export("events", tmp_path / "events.jsonl")
    following = ledger.follow()
    given_out = [
        admin.get("/api/v1/log").text,
        admin.get(EVENTS).text,
        cli.run("log", "--json").out,
        (tmp_path / "events.jsonl").read_text(),
        repr(ledger.log()),
        repr(list(islice(following, 3))),
    ]
    following.close()
    assert all("user.added" in text for text in given_out)
    given_out.append(admin.get("/api/v1/receipt?item=c1").text)
    assert not any(digest in text or "token_hash" in text for text in given_out)
    assert digest.encode() in gzip.decompress(admin.get("/publish/backup").content)
