import gzip
import json
import random

import pytest

from tests.support.histories import answers, random_history
from tests.support.merkle_reference import tree_root
from verdict_ledger import (
    InvalidInput,
    Refused,
)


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


def test_a_backup_replaces_only_an_earlier_one_of_its_log(archive, ledger, new_ledger, write):
    other = new_ledger()
    for each in (ledger, other):
        each.submit("new", rubric="evidence", text="A claim")
    assert ledger.backup(archive).events == ledger.position()
    for path in (archive, write("checkpoint", "Keep this")):
        with pytest.raises(Refused, match="not an earlier backup"):
            other.backup(path)
