import gzip
import json
import random
from pathlib import Path

import pytest

from tests.support.histories import answers, random_history
from tests.support.merkle_reference import tree_root
from verdict_ledger import (
    Conflict,
    Content,
    InvalidInput,
    Ledger,
    RaiseFlag,
    Rate,
    Reconcile,
    RecordFactuality,
    RecordFailure,
    Refused,
    Retract,
    Submit,
)
from verdict_ledger.core.idempotency import digest_of
from verdict_ledger.domain.registry import READERS

RELEASED = sorted(Path(__file__).with_name("released").iterdir())


@pytest.fixture
def archive(ledger, tmp_path):
    ledger.record(random_history(random.Random(1), 200, 12)[0])
    ledger.backup(tmp_path / "b")
    return tmp_path / "b"


def test_a_restore_gives_the_same_root_answers_and_keys(archive, ledger, new_ledger):
    copy = new_ledger()
    assert copy.restore(archive).root == ledger.verify().root == copy.verify().root
    assert answers(copy) == answers(ledger)
    assert not copy.record(random_history(random.Random(1), 1, 12)[0])[0].recorded
    with pytest.raises(Refused, match="not empty"):
        copy.restore(archive)
    with pytest.raises(Refused, match="no events"):
        new_ledger().backup(archive)


def test_the_archive_is_as_documented(archive, ledger, cli):
    head, *events = map(json.loads, gzip.decompress(archive.read_bytes()).splitlines())
    leaves = ["\n".join(map(str, event[:4])).encode() for event in events]
    assert (head["events"], head["root"]) == (len(leaves), tree_root(leaves).hex())
    lines = cli.run("export", "--format=events").out.splitlines()
    assert [json.loads(line) for line in lines] == cli.json("log")


def repacked(change):
    return lambda data: gzip.compress(b"".join(change(gzip.decompress(data).splitlines(True))))


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data[:-3],
        lambda data: data[: len(data) // 2],
        lambda data: data[:900] + bytes([data[900] ^ 1]) + data[901:],
        lambda data: b"item,rater\n",
        lambda data: b"",
        repacked(lambda lines: lines[:-1]),
        repacked(lambda lines: lines[1:]),
        repacked(lambda lines: [line.replace(b"A slip", b"A lie") for line in lines]),
        repacked(lambda lines: [*lines[:5], b"[1]\n"]),
        repacked(lambda lines: [lines[0].replace(b'"version":2', b'"version":3')]),
    ],
)
def test_a_damaged_archive_restores_nothing(damage, archive, new_ledger, write):
    copy = new_ledger()
    with pytest.raises(InvalidInput, match=r"is damaged|later release"):
        copy.restore(write("damaged", damage(archive.read_bytes())))
    assert copy.position() == 0
    assert copy.restore(archive).events == copy.position()


def figures(command, **parts):
    return {(command, "coefficients", key, p) for key, each in parts.items() for p in each.split()}


# What a release recorded and has been corrected since. Intervals had no pseudo-items and were too
# narrow, and items with one rating entered some values and standard errors.
CORRECTED = {
    "format-1": figures(
        "agreement --rubric evidence",
        percent="low",
        fleiss="value standard_error low",
        alpha_nominal="low high",
        ac1="value standard_error low",
        pabak="standard_error low",
    )
    | figures(
        "agreement --rubric screening --dimension decision",
        percent="low high",
        fleiss="value standard_error low high",
        alpha_nominal="low high",
        ac1="value standard_error low high",
        pabak="standard_error low high",
    )
    # An amendment was credited to whoever voted last, and not to the Senate's case.
    | {("why c1", "decisions", "adopted_by")}
}


def changed(recorded, given, *path):
    """The keys that lead to each difference. A later release may add keys."""
    if isinstance(recorded, dict) and recorded.keys() <= given.keys():
        return {at for key in recorded for at in changed(recorded[key], given[key], *path, key)}
    if isinstance(recorded, list) and len(recorded) == len(given):
        return {at for pair in zip(recorded, given, strict=True) for at in changed(*pair, *path)}
    same = given == (pytest.approx(recorded) if isinstance(recorded, float) else recorded)
    return set() if same else {path}


@pytest.mark.parametrize("folder", RELEASED, ids=[folder.name for folder in RELEASED])
def test_a_released_backup_restores_and_gives_its_recorded_answers(folder, cli, ledger):
    """These synthetic files are never changed. `python -m tests.store` writes a new folder."""
    cli.run("restore", folder / "ledger.backup")
    recorded_answers = json.loads((folder / "answers.json").read_text())
    assert recorded_answers
    given = {command: cli.json(*command.split()) for command in recorded_answers}
    assert changed(recorded_answers, given) == CORRECTED.get(folder.name, set())
    cli.run("verify", "--checkpoint", folder / "checkpoint", "--key", folder / "verifier")
    receipt, key = folder / "receipt.json", folder / "verifier"
    assert Ledger.check_receipt(receipt, key=key, allow_incomplete=folder.name == "format-1").ok


def test_released_backups_hold_every_kind_of_event():
    archives = (gzip.decompress((folder / "ledger.backup").read_bytes()) for folder in RELEASED)
    names = {json.loads(line)[2] for a in archives for line in a.splitlines()[1:]}
    assert {name.replace(".v2", ".v1") for name in names} == set(READERS)


def test_a_backup_replaces_only_an_earlier_one_of_its_log(archive, ledger, new_ledger, write):
    other = new_ledger()
    for each in (ledger, other):
        each.submit("new", rubric="evidence", text="A claim")
    assert ledger.backup(archive).events == ledger.position()
    for path in (archive, write("checkpoint", "Keep this")):
        with pytest.raises(Refused, match="not an earlier backup"):
            other.backup(path)


def test_a_key_in_a_released_ledger_still_repeats(ledger):
    ledger.restore(Path(__file__).with_name("released") / "format-1/ledger.backup")
    claim = {"rubric": "evidence", "requirement": "Sub-1", "key": "k0"}
    again = Submit(
        rubric="evidence", item="c3", content=Content(text="Claim 0", requirement="Sub-1"), key="k0"
    )
    assert not ledger.record([again])[0].recorded
    with pytest.raises(Conflict):
        ledger.submit("c3", text="Other words", **claim)


def test_each_commands_digest_is_as_the_first_release_made_it():
    about = {"rubric": "r", "item": "i", "key": "k"}
    released = {
        "131cc27ebaa9803d589bf39662ade651": Submit(**about, content=Content(text="t")),
        "3ded2271922b26ff215f0211e9ac2a10": Rate(**about, rater="a", scores={"x": 1}, note="n"),
        "c73f0eae2dc9c7502be4a2e79a8c9aa1": RecordFailure(
            **about, rater="j", failure="refused", detail="d"
        ),
        "10e37d58761e44bb88c166700026639e": RecordFactuality(**about, score=0.5),
        "dc614019675c94ad984e7da482171683": Retract(**about, rater="a", reason="w"),
        "1f5b3471f76cde7466c75e25aa2e797c": RaiseFlag(**about, reason="w"),
        "77352a788e00e119f3da23d613450408": Reconcile(
            **about, reason="w", verdict="approved", seen=3
        ),
    }
    assert [digest_of(command) for command in released.values()] == list(released)
