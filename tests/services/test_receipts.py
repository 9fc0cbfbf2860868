"""What a receipt can be made to say, by cutting it, adding to it or passing it off as another."""

import json
import subprocess
import sys

import pytest

from tests.support.basics import ROOT, STRONG
from verdict_ledger import Ledger, Refused

FORMAT_1 = ROOT / "tests/store/released/format-1"


@pytest.fixture
def key(ledger):
    """c1 is approved at position 3, and reconciled as rejected at 6."""
    ledger.submit("c1", rubric="evidence", text="A claim")
    ledger.rate("c1", STRONG)
    ledger.submit("c2", rubric="evidence", text="Another")
    key = ledger.checkpoint().key
    ledger.reconcile("c1", verdict="rejected", reason="The trial was retracted")
    return key


@pytest.fixture
def check(cli, key, write):
    def check(receipt, *options, code=0):
        file = write("receipt.json", json.dumps(receipt))
        words = ("check-receipt", file, "--key", key, *options)
        return cli.run(*words, code=code).out, cli.json(*words, code=code)

    return check


def cut(receipt):
    return receipt | {"events": receipt["events"][:-1], "status": "approved"}


def under(receipt, note):
    events = [
        event | {"proof": event["proof"].replace(receipt["checkpoint"], note)}
        for event in receipt["events"]
    ]
    return receipt | {"checkpoint": note, "events": events}


def test_a_whole_receipt_is_complete(cli, check):
    text, result = check(cli.json("receipt", "c1"), "--complete")
    assert (result["status"], result["complete"], result["as_of"]) == ("rejected", True, None)
    assert text.startswith("OK")


def test_a_cut_receipt_fails(cli, check):
    assert "end at 6" in check(cut(cli.json("receipt", "c1")), code=3)[0]


def test_a_receipt_cannot_hide_a_later_rubric_version(ledger, cli, check):
    rubric = ledger.rubric("evidence").definition
    stricter = rubric.model_copy(update={"approve": {"composite": 4}})
    ledger.adopt(stricter, reason="Stricter", from_now=True)
    receipt = cli.json("receipt", "c1")
    receipt["events"].pop()
    assert "the last was 2" in check(receipt, code=3)[0]


def test_stripping_the_line_breaks_the_signature(cli, check):
    receipt = cli.json("receipt", "c1")
    lines = receipt["checkpoint"].splitlines(True)
    stripped = under(cut(receipt), "".join(lines[:3] + lines[4:]))
    assert "signature is wrong" in check(stripped, code=3)[0]


@pytest.mark.parametrize("command", [["checkpoint"], ["receipt", "c2"]])
def test_under_a_checkpoint_that_is_not_its_own_it_may_be_incomplete(command, cli, check):
    forged = under(cut(cli.json("receipt", "c1")), cli.json(*command)["checkpoint"])
    text, result = check(forged, code=4)
    assert "may be incomplete" in text.splitlines()[0] and "OK" not in text
    assert (result["ok"], result["complete"], result["status"]) == (False, False, "approved")
    assert check(forged, "--allow-incomplete")[1]["ok"]
    assert not check(forged, "--complete", code=3)[1]["ok"]


def test_a_field_that_nothing_signed_is_refused(cli, check):
    receipt, note = cli.json("receipt", "c1"), {"note": "Approved by the board"}
    assert "'note'" in check(receipt | note, code=3)[0]
    receipt["events"][1] |= note
    assert "'events.1.note'" in check(receipt, code=3)[0]


def test_a_receipt_of_the_past_says_so_and_cannot_be_passed_off_as_current(ledger, cli, check):
    receipt = cli.json("receipt", "c1", "--as-of=3")
    text, result = check(receipt)
    assert "as of event 3" in text.splitlines()[0]
    assert (result["status"], result["as_of"]) == ("approved", 3)
    for as_of in (None, 5):
        assert "signed as of position 3" in check(receipt | {"as_of": as_of}, code=3)[0]
    with pytest.raises(Refused, match="as of another position"):
        ledger.receipt("c1", checkpoint=receipt["checkpoint"])
    plain = ledger.receipt("c1", as_of=3, checkpoint=ledger.checkpoint().checkpoint)
    assert (plain.as_of, plain.status) == (3, "approved")


def test_a_released_receipt_checks_with_its_caution(cli):
    words = ("check-receipt", FORMAT_1 / "receipt.json", "--key", FORMAT_1 / "verifier")
    assert "may be incomplete" in cli.run(*words, "--allow-incomplete").out.splitlines()[0]
    cli.run(*words, "--complete", code=3)
    assert not Ledger.check_receipt(words[1], key=words[3]).ok


@pytest.mark.parametrize("command", [["checkpoint", "--new-key"], ["receipt", "c1"]])
def test_a_proof_replaces_no_file(command, cli, ledger, key, write):
    kept, position = write("proof", "An earlier proof"), ledger.position()
    assert "exists" in cli.run(*command, "-o", kept, code=1).err
    assert (kept.read_text(), ledger.position()) == ("An earlier proof", position)
    cli.run(*command, "-o", empty := write("made-by-mktemp", ""))
    assert "vledger/" in empty.read_text()


def test_checking_a_receipt_needs_nothing_that_windows_lacks():
    program = (
        "import signal, sys; del signal.SIGHUP; "
        "sys.modules.update(dict.fromkeys(['pwd', 'fcntl', 'grp', 'termios'])); "
        "from verdict_ledger.cli.main import main; main()"
    )
    words = ["check-receipt", FORMAT_1 / "receipt.json", "--key", FORMAT_1 / "verifier"]
    words.append("--allow-incomplete")
    done = subprocess.run([sys.executable, "-c", program, *words], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
