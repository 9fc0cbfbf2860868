import json
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from hashlib import sha256
from itertools import count

import psycopg
import pytest

from tests.adapters.web.client import Client
from tests.services.test_proofs import tamper
from tests.support.basics import ROOT, SCREENING, STRONG, WEAK, adopt, refused
from tests.support.model_server import verdict
from verdict_ledger import (
    Conflict,
    Content,
    InvalidInput,
    Ledger,
    Rate,
    Refused,
    StoreError,
    Submit,
)
from verdict_ledger.adapters.postgres.log import Log
from verdict_ledger.adapters.web.server import create_app

SECRET = "The patient in bed 4 of ward 9"
FORMAT_1 = ROOT / "tests/store/released/format-1"


@pytest.fixture
def claims(ledger):
    """The rubric, then c1 with a rating (2, 3), and c2 with one (4, 5)."""
    ledger.submit("c1", rubric="evidence", text=SECRET, evidence="A trial")
    ledger.rate("c1", STRONG, note="Sound")
    ledger.submit("c2", rubric="evidence", text="Another claim")
    ledger.rate("c2", WEAK, note="Weak")
    return ledger


@pytest.mark.parametrize(
    ("words", "code", "message"),
    [
        ("--reason r", 1, "Nothing is chosen"),
        ("--rubric evidence --reason r", 1, "Nothing is chosen"),
        ("c1", 2, "--reason"),
        ("c1 --reason=", 1, "is empty"),
        ("c9 --reason r", 1, "no item 'c9'"),
        ("--position 0 --reason r", 1, "count from 1"),
        ("--position 6 --reason r", 1, "ends at 5"),
        ("--position 1 --reason r", 1, "no text there"),
        ("c2 --position 2 --reason r", 1, "not about 'c2'"),
        ("--matching= --reason r", 1, "every text"),
        ("--matching nowhere --reason r", 1, "No text contains"),
        ("--matching ward --reason Ward-9", 1, "put it back"),
        ("c1 --reason r --dry-run", 0, "Would erase 3 texts from 2 events"),
    ],
)
def test_bad_input_and_a_dry_run_change_nothing(words, code, message, claims, cli):
    before = claims.log()
    ran = cli.run("erase", *words.split(), code=code)
    assert message in ran.out + ran.err and claims.log() == before


def test_a_reason_may_not_quote_the_text(claims):
    with pytest.raises(InvalidInput, match="put it back"):
        claims.erase("c1", reason=f"It says {SECRET}")


def test_only_the_chosen_text_goes_and_the_erasure_is_recorded(claims, cli, owner):
    [(state, texts)] = owner.execute(
        "SELECT state, texts FROM ledger_events WHERE notification_id = 2"
    )
    line = texts.split(b"\n")[0]
    assert line[32:] == f'"{SECRET}"'.encode() and len(bytes.fromhex(line[:32].decode())) == 16
    assert json.loads(state)["data"]["content"]["text"] == sha256(line).hexdigest()
    erased = cli.json("erase", "--matching", "BED 4", "--reason", "A patient")
    assert (erased["texts"], erased["events"]) == (1, 1)
    card, last = claims.card("c1"), claims.log()[-1]
    assert (card.text, card.evidence, card.ratings[0].note) == ("[erased]", "A trial", "Sound")
    assert last.data == {"reason": "A patient", "commitments": {"2": [sha256(line).hexdigest()]}}
    assert (last.by, claims.cards(search="bed 4")) == ("lead", [])
    assert (
        "erased there already" in cli.run("erase", "--matching", "bed 4", "--reason=r", code=1).err
    )


def test_equal_texts_have_different_commitments(ledger, owner):
    for item in "ab":
        ledger.submit(item, rubric="evidence", text="The same")
    rows = owner.execute("SELECT state FROM ledger_events WHERE notification_id > 1")
    assert len({json.loads(state)["data"]["content"]["text"] for (state,) in rows}) == 2


def test_a_match_in_a_name_is_reported(claims, cli):
    claims.tag("c2", {"place": "Ward 9"})
    output = cli.json("erase", "--matching", "ward 9", "--reason=r", code=1)
    assert (output["texts"], output["in_names"]) == (1, [6])


def test_an_events_content_takes_its_copies_in_revisions_and_prompts(claims, model):
    model.will_say(verdict(STRONG, strength_rationale="It is a trial"))
    claims.submit("c1", rubric="evidence", text="Reworded")
    claims.judge("evidence", model="m")
    claims.erase(position=2, reason="r")
    assert (claims.card("c1").text, claims.card("c1").evidence) == ("Reworded", "[erased]")
    assert "a trial" not in repr(claims.log(item="c1")).lower()
    assert "Another claim" in repr(claims.log(item="c2")[-2:])


def test_a_motions_reason_goes_from_its_ruling_too(claims):
    claims.seat("lead")
    case = claims.open_case(reason="A question").case
    rubric = claims.rubric("evidence").definition.model_copy(update={"description": "New"})
    claims.propose(case, "amend", rubric=rubric, reason="Bed 7")
    proposed = claims.position()
    claims.vote(case, True, reason="Agreed")
    assert claims.erase(position=proposed, reason="r").texts == 2
    assert "Bed 7" not in (log := repr(claims.log())) and "Agreed" in log


EDITS = {
    "altered": "convert_to(replace(convert_from(texts, 'UTF8'), 'Another', 'A third'), 'UTF8')",
    "emptied": "''",
    "null": "NULL",
    "passed off as withheld": "'withheld'",
    "another's": "(SELECT texts FROM ledger_events WHERE notification_id = 5)",
    "added to": "texts || E'\\n'::bytea",
}


@pytest.mark.parametrize("edit", EDITS)
def test_a_text_changed_or_removed_by_hand_fails_at_its_position(edit, claims, owner, tmp_path):
    claims.erase(position=3, reason="r")
    update = f"UPDATE ledger_events SET texts = {EDITS[edit]} WHERE notification_id = 4"
    with pytest.raises(psycopg.errors.RaiseException, match="append-only"):
        owner.execute(update)
    tamper(owner, update)
    assert [fault.position for fault in claims.verify().faults] == [4]
    with refused(StoreError, "position 4"):
        claims.backup(tmp_path / "b")


def test_text_that_is_put_back_fails(claims, owner):
    owner.execute(
        "CREATE TEMP TABLE kept AS SELECT texts FROM ledger_events WHERE notification_id = 4"
    )
    claims.erase(position=4, reason="r")
    tamper(owner, "UPDATE ledger_events SET texts = (TABLE kept) WHERE notification_id = 4")
    assert [fault.position for fault in claims.verify().faults] == [4]
    assert claims.erase(position=4, reason="r").texts == 1 and claims.verify().ok


def test_a_connection_lost_part_way_leaves_all_the_text(claims, owner, monkeypatch):
    before, erase = claims.log(), Log.erase

    def erase_and_die(log, position):
        erase(log, position)
        assert log.at([2])[0].event.content.text == "[erased]"
        owner.execute("SELECT pg_terminate_backend(%s, 5000)", [log.connection.info.backend_pid])

    monkeypatch.setattr(Log, "erase", erase_and_die)
    with refused(StoreError, "connection"):
        claims.erase("c1", reason="r")
    assert claims.log() == before and claims.verify().ok


def test_a_rebuild_that_began_earlier_does_not_bring_text_back(claims, new_ledger):
    other = new_ledger(claims.name)
    claims.rebuild(progress=lambda done, total: other.erase("c1", reason="r"))
    assert claims.cards(search="bed 4") == [] and claims.verify().ok


def test_digests_go_with_their_text_and_its_batch(new_ledger):
    seconds = count()
    ledger = new_ledger(
        clock=lambda: datetime(2026, 1, 1, tzinfo=UTC) + timedelta(0, next(seconds))
    )

    def batch(text):
        about = {"rubric": "evidence", "item": "other"}
        first = Submit(rubric="evidence", item="c1", content=Content(text=text))
        return [
            first,
            Submit(**about, content=Content(text="Kept")),
            Rate(**about, rater="a", scores=WEAK),
        ]

    ledger.record(batch(SECRET), key="b")
    ledger.submit("apart", rubric="evidence", text="Apart", key="k")
    ledger.erase("c1", reason="r")
    assert not any(outcome.recorded for outcome in ledger.record(batch("A guess"), key="b"))
    assert ledger.card("other").text == "Kept" and ledger.verify().ok
    with pytest.raises(Conflict):
        ledger.submit("apart", rubric="evidence", text="Changed", key="k")


def test_a_rows_checksum_goes_and_the_other_rows_are_still_checked(ledger, write):
    def load(first, second):
        rows = f"text,a\n{first},include\n{second},exclude\n"
        return ledger.import_files(write("w.csv", rows), rubric="screening", wide={"a": "a"})

    adopt(ledger, SCREENING)
    load(SECRET, "Kept")
    [checksum] = [e.data["rows"]["2"] for e in ledger.log() if e.type == "rows.numbered.v1"]
    ledger.erase("w-2", reason="r")
    assert checksum not in repr(ledger.log())
    for guess in (SECRET, "A guess"):
        report = load(guess, "Kept")
        assert (report.ignored_text, report.ratings.recorded) == (1, 0)
        assert "were erased" in report.files[0].notes[-1]
    with pytest.raises(InvalidInput, match="row 3 has changed"):
        load(SECRET, "Moved")
    other = write("w.csv", "text,a\nAnother paper,exclude\nKept,exclude\n")
    with pytest.raises(InvalidInput, match="may now be another item"):
        ledger.import_files(other, rubric="screening", wide={"a": "a"})
    assert ledger.card("w-2").status == "approved"


def test_a_corrected_score_or_a_renamed_rater_does_not_bring_its_note_back(ledger, write):
    adopt(ledger, SCREENING)
    for label in ("include", "exclude"):
        rows = f"item,rater,decision,note\ns1,a,{label},{SECRET}\ns1,b,include,{label} too\n"
        ledger.import_files(write("r.csv", rows), rubric="screening")
        if label == "include":
            ledger.erase(matching="bed 4", reason="r")
    assert ledger.card("s1").status == "disputed"
    ledger.import_files(write("r.csv", rows), rubric="screening", aliases={"a": "renamed"})
    assert len(ledger.card("s1").ratings) == 3 and "bed 4" not in repr(ledger.log())


def test_only_submit_gives_new_text_and_nothing_erased_is_inherited(claims, model, write):
    claims.erase("c1", reason="r")
    model.will_say(verdict(STRONG))
    assert claims.judge("evidence", model="m").judged == len(model.requests) == 1
    assert not claims.submit("c1", rubric="evidence", text="[erased]").recorded
    with refused(InvalidInput, "was erased"):
        claims.submit("c1", rubric="evidence", requirement="Sub-1")
    card = claims.submit("c1", rubric="evidence", text="A patient").card
    assert (card.revision, card.text, card.evidence) == (2, "A patient", None)
    claims.import_files(write("old.csv", f"item,text\nc1,{SECRET}\n"), rubric="evidence")
    assert claims.card("c1") == card


def test_a_reply_that_comes_after_the_erasure_keeps_only_its_scores(claims, model):
    def erase_and_reply(request):
        claims.erase("c1", reason="r")
        return verdict(STRONG) | {"judge_notes": SECRET}

    model.will_say(erase_and_reply)
    assert claims.judge("evidence", model="m", items=["c1"]).judged == 1
    assert "bed 4" not in repr(claims.log()) and claims.verify().ok


def test_a_receipt_cannot_have_one_text_changed_or_left_out(claims):
    key, receipt = claims.checkpoint().key, claims.receipt("c1")
    for texts, fault in [
        (receipt.events[2].texts.replace("Sound", "Wrong"), "not the one that was recorded"),
        ("", "signer says that there were 3"),
        ("withheld", "as a whole"),
    ]:
        events = [*receipt.events[:2], replace(receipt.events[2], texts=texts)]
        assert (
            fault
            in Ledger.check_receipt(replace(receipt, events=events), key=key).faults[0].message
        )
    claims.erase(position=3, reason="r")
    assert Ledger.check_receipt(claims.receipt("c1"), key=key).texts_missing == 1
    assert Ledger.check_receipt(receipt, key=key).ok


def test_a_copy_without_text_says_so_first_and_can_grow(claims, cli, new_ledger, tmp_path):
    key, copy = claims.checkpoint().key, new_ledger()
    there = {"env": {"VLEDGER_LEDGER": copy.name}}
    cli.run("backup", tmp_path / "whole")
    with pytest.raises(Refused, match="backup with text"):
        claims.backup(tmp_path / "whole", without_text=True)
    cli.run("backup", tmp_path / "b", "--without-text")
    cli.run("receipt", "c1", "--without-text", "-o", tmp_path / "r")
    printed = [cli.run("restore", tmp_path / "b", **there), cli.run("verify", **there)]
    printed.append(cli.run("check-receipt", tmp_path / "r", "--key", key))
    assert all("withheld" in ran.out.splitlines()[0] for ran in printed)
    copy.flag("c1", reason="New words")
    assert (copy.verify().ok, copy.verify().text_withheld_to) == (True, 5)
    assert Ledger.check_receipt(copy.receipt("c1"), key=key).text_withheld
    copy.backup(tmp_path / "c")
    assert new_ledger().restore(tmp_path / "c").text_withheld


def test_text_of_format_1_is_beyond_reach(ledger, cli, tmp_path):
    ledger.restore(FORMAT_1 / "ledger.backup")
    old = [e.position for e in ledger.log(item="c3") if e.type == "item.submitted.v1"]
    ledger.acting_as("new").rate("c3", STRONG, note=SECRET)
    output = cli.json("erase", "c3", "--reason=r", code=1)
    assert output["texts"] == 1 and set(old) <= set(output["beyond_reach"])
    for command in (
        ["backup", tmp_path / "b"],
        ["receipt", "c3", "-o", tmp_path / "b", "--checkpoint", FORMAT_1 / "checkpoint"],
    ):
        assert str(old[0]) in cli.run(*command, "--without-text", code=1).err
    assert not (tmp_path / "b").exists()
    cli.run("verify", "--checkpoint", FORMAT_1 / "checkpoint", "--key", FORMAT_1 / "verifier")


def test_an_admin_erases_through_the_api(claims):
    admin = Client(create_app(claims), claims.add_user("chief", roles=["admin"]).token)
    shown = admin.get("/api/v1/receipt", params={"item": "c1", "without_text": True})
    assert shown.json()["text_withheld"] and "bed 4" not in shown.text
    assert admin.call("erase", item="c1", reason="r").json()["texts"] == 3
    assert (claims.log()[-1].by, claims.card("c1").text) == ("chief", "[erased]")
