import json
import os
from base64 import b64decode, b64encode
from hashlib import sha256
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

from tests.support.basics import EDGE, STRONG, WEAK
from tests.support.merkle_reference import path, tree_root
from verdict_ledger import InvalidInput, Ledger, Refused, StoreError
from verdict_ledger.domain.proofs.merkle import Frontier

ROWS = "SELECT notification_id, originator_id, originator_version, topic, state FROM ledger_events"


@pytest.fixture
def signed(ledger):
    """Twelve events: the rubric, c1 (2 to 6), c2 (7, 8), an adoption, its moves and the key."""
    ledger.submit("c1", rubric="evidence", text="Première claim")
    ledger.acting_as("a").rate("c1", STRONG)
    ledger.acting_as("b").rate("c1", WEAK)
    ledger.reconcile("c1", scores=EDGE, reason="Discussed")
    ledger.submit("c2", rubric="evidence", text="Another")
    ledger.rate("c2", WEAK)
    rubric = ledger.rubric("evidence").definition
    ledger.adopt(rubric.model_copy(update={"approve": {"composite": 3.5}}), reason="Stricter")
    return ledger.checkpoint()


def leaves(owner):
    rows = sorted(owner.execute(ROWS))
    return [f"{stream}\n{n}\n{topic}\n".encode() + state for _, stream, n, topic, state in rows]


def tamper(owner, statements, *, cover_up=False):
    owner.execute("ALTER TABLE ledger_events DISABLE TRIGGER append_only")
    owner.execute(statements)
    if cover_up:
        frontier = Frontier()
        for position, leaf in enumerate(leaves(owner), 1):
            update = "UPDATE ledger_events SET seal = %s WHERE notification_id = %s"
            owner.execute(update, [frontier.append(leaf), position])
        # Only backwards, because monitors that were moved forward would skip events.
        track = "UPDATE ledger_tracking SET notification_id = least(notification_id, %s)"
        owner.execute(track, [frontier.size])
        owner.execute("DELETE FROM cards WHERE last_position > %s", [frontier.size])
    owner.execute("ALTER TABLE ledger_events ENABLE ALWAYS TRIGGER append_only")


def shift(source, target):
    return f"UPDATE ledger_events SET notification_id = {target} WHERE notification_id {source};"


EDIT = """UPDATE ledger_events SET state = convert_to(
    replace(convert_from(state, 'UTF8'), 'python', 'forged'), 'UTF8') WHERE notification_id = 6"""
INSERT = (
    shift(">= 7", "notification_id + 100")
    + shift("> 100", "notification_id - 99")
    + "INSERT INTO ledger_events SELECT 7, 9, originator_id, topic, state, seal "
    "FROM ledger_events WHERE notification_id = 3"
)


def test_a_checkpoint_and_a_proof_are_what_an_outside_verifier_expects(signed, ledger, owner):
    text, line = signed.checkpoint.split("\n\n")
    name, key_id, key = signed.key.split("+", 2)
    assert text == f"{name}\n12\n{b64encode(tree_root(leaves(owner))).decode()}"
    assert line.startswith(f"\u2014 {name} ") and line.endswith("\n")
    signature, key = b64decode(line.split()[2]), b64decode(key)
    assert signature[:4].hex() == key_id == sha256(name.encode() + b"\n" + key).hexdigest()[:8]
    Ed25519PublicKey.from_public_bytes(key[1:]).verify(signature[4:], f"{text}\n".encode())
    hashes = "".join(b64encode(h).decode() + "\n" for h in path(2, leaves(owner)))
    expected = f"c2sp.org/tlog-proof@v1\nindex 2\n{hashes}\n{signed.checkpoint}"
    assert ledger.receipt("c1", checkpoint=signed.checkpoint).events[2].proof == expected
    [private] = Path(os.environ["VLEDGER_KEYS"]).glob(f"*.{key_id}.key")
    assert private.stat().st_mode & 0o077 == 0
    assert private.read_bytes().strip()[-40:] not in b"".join(leaves(owner))


@pytest.mark.parametrize(
    ("statements", "position"),
    [
        (EDIT, 6),
        ("DELETE FROM ledger_events WHERE notification_id = 4", 4),
        (INSERT, 7),
        (shift("= 3", 99) + shift("= 4", 3) + shift("= 99", 4), 3),
        ("DELETE FROM ledger_events WHERE notification_id > 8", 9),
        ("TRUNCATE ledger_events", 1),
        ("UPDATE cards SET status = 'approved'", None),
        ("DELETE FROM votes", None),
        ("UPDATE pairs SET series = '{}'", None),
    ],
    ids=["edit", "delete", "insert", "reorder", "cut", "truncate", "cards", "votes", "pairs"],
)
def test_verify_catches_the_owner(statements, position, signed, owner, cli):
    tamper(owner, statements)
    result = cli.json("verify", code=3)
    assert (result["ok"], result["faults"][0]["position"]) == (False, position)


def test_a_rewrite_with_fresh_seals_is_caught_by_a_checkpoint(signed, ledger, owner, cli, write):
    tamper(owner, EDIT, cover_up=True)
    assert ledger.verify().ok
    out = cli.run("verify", "--checkpoint", write("c", signed.checkpoint), code=3).out
    assert "from position 1 to 12 was rewritten" in out
    with pytest.raises(Refused, match="will not be signed"):
        ledger.checkpoint()


def test_a_covered_up_truncation_is_caught_by_a_checkpoint(signed, ledger, owner):
    ledger.flag("c1", reason="A doubt")
    later = ledger.checkpoint()
    tamper(owner, "DELETE FROM ledger_events WHERE notification_id > 12", cover_up=True)
    ledger.rebuild()
    result = ledger.verify(checkpoint=[later.checkpoint, signed.checkpoint])
    assert (result.extends, [fault.position for fault in result.faults]) == ([12], [13])
    with pytest.raises(Refused, match="will not be signed"):
        ledger.checkpoint()


def test_a_growing_log_extends_its_checkpoints_however_they_were_saved(signed, ledger, cli, write):
    ledger.flag("c1", reason="A doubt")
    newer = ledger.checkpoint(new_key=True)
    assert newer.origin == signed.origin and newer.key != signed.key
    saved = write("c", (signed.checkpoint + "\n").replace("\n", "\r\n").encode("utf-16"))
    assert cli.json("verify", "--checkpoint", saved)["extends"] == [12]
    cli.run("verify", "--checkpoint", saved, "--key", write("k", signed.key + "\r\n"))
    assert (
        "expected key" in cli.run("verify", "--checkpoint", saved, "--key", newer.key, code=3).out
    )
    forged = ledger.verify(checkpoint=signed.checkpoint.replace("\n12\n", "\n11\n"))
    assert "signature is wrong" in forged.faults[0].message
    with pytest.raises(InvalidInput, match="not a whole verifier key"):
        ledger.verify(checkpoint=saved, key=signed.key[:-1])


def test_without_the_private_key_a_receipt_needs_a_checkpoint(
    signed, ledger, monkeypatch, tmp_path
):
    ledger.reconcile("c1", verdict="approved", reason="After the checkpoint")
    monkeypatch.setenv("VLEDGER_KEYS", str(tmp_path))
    with pytest.raises(Refused, match="private key is not at"):
        ledger.receipt("c1")
    assert ledger.receipt("c1", checkpoint=signed.checkpoint).status == "rejected"


def test_a_receipt_is_checked_with_no_database(signed, cli, installed, ledger, tmp_path):
    cli.run("receipt", "c1", "-o", tmp_path / "r")
    nowhere = {"VLEDGER_DB": str(tmp_path / "none")}
    check = installed.json("check-receipt", tmp_path / "r", "--key", signed.key, env=nowhere)
    assert (check["ok"], check["status"], check["why"]["card"]["composite"]) == (
        True,
        "rejected",
        3.2,
    )
    assert not (tmp_path / "none").exists()
    assert Ledger.check_receipt(ledger.receipt("c1", as_of=6), key=signed.key).status == "approved"


@pytest.mark.parametrize(
    ("bend", "words"),
    [
        (lambda r: r.update(status="approved"), "events give 'rejected'"),
        (lambda r: r.update(composite=4), "with 3.2"),
        (lambda r: r.update(item="c2"), "out of place"),
        (lambda r: r.update(events=r["events"][:1]), "no event of its item"),
        (lambda r: r.update(checkpoint="x\n\n"), "checkpoint fails"),
        (lambda r: r.pop("events"), "not a receipt"),
        (lambda r: r["events"].pop(3), "out of place"),
        (lambda r: r["events"].pop(0), "out of place"),
        (lambda r: r["events"].pop(6), "out of place"),
        (lambda r: r["events"].reverse(), "out of place"),
        (lambda r: r["events"][3].update(state=r["events"][2]["state"]), "position 4 is not in"),
        (lambda r: r["events"][3].update(proof=r["events"][2]["proof"]), "not in the signed log"),
        (lambda r: r["events"][3].update(proof="?"), "malformed"),
    ],
)
def test_a_bent_receipt_fails(bend, words, signed, cli, write):
    receipt = cli.json("receipt", "c1")
    bend(receipt)
    assert (
        words
        in cli.run(
            "check-receipt", write("r", json.dumps(receipt)), "--key", signed.key, code=3
        ).out
    )


def test_an_edited_event_gets_no_receipt_and_no_backup(signed, ledger, owner, tmp_path):
    ledger.backup(earlier := tmp_path / "b")
    sound = earlier.read_bytes()
    tamper(owner, EDIT)
    with pytest.raises(StoreError, match="position 6 is not in the signed log"):
        ledger.receipt("c1")
    with pytest.raises(StoreError, match="position 6 was changed"):
        ledger.backup(earlier)
    assert earlier.read_bytes() == sound and len(list(earlier.parent.iterdir())) == 1
