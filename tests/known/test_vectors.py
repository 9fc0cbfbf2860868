"""The public vectors for RFC 6962 and signed notes."""

import json
from base64 import b64decode

import pytest

from tests.support.basics import SHARED, needs_shared
from verdict_ledger.domain.errors import BadProof
from verdict_ledger.domain.proofs.merkle import Frontier, leaf_hash
from verdict_ledger.domain.proofs.paths import (
    consistency_ranges,
    inclusion_ranges,
    is_consistent,
    is_included,
)
from verdict_ledger.domain.proofs.signing import Verifier, open_checkpoint, open_note

pytestmark = needs_shared


def vectors(name):
    return json.loads((SHARED / f"cases/proofs/{name}.json").read_text("utf-8"))


def roots(ranges, leaves=None):
    leaves = leaves or map(bytes.fromhex, vectors("rfc6962_roots")["leaves"])
    frontier = Frontier()
    seals = {position: frontier.append(leaf) for position, leaf in enumerate(leaves, 1)}
    return [Frontier.from_seals(seals, end, start).root() for start, end in ranges]


def test_roots():
    known = vectors("rfc6962_roots")
    assert [leaf_hash(bytes.fromhex(x)).hex() for x in known["leaves"]] == known["leaf_hashes"]
    assert [root.hex() for root in roots((0, n) for n in range(9))] == known["roots_by_size"]


def test_inclusion():
    for case in vectors("rfc6962_inclusion")["cases"]:
        leaf, root, *proof = map(b64decode, [case["leaf_hash"], case["root"], *case["proof"]])
        assert is_included(leaf, case["index"], case["size"], proof, root) == case["valid"], case
        if case["from_reference_leaves"]:
            assert roots(inclusion_ranges(case["index"], case["size"])) == proof


def test_consistency():
    for case in vectors("rfc6962_consistency")["cases"]:
        old, new, *proof = map(b64decode, [case["old_root"], case["new_root"], *case["proof"]])
        sizes = case["old_size"], case["new_size"]
        assert is_consistent(sizes[0], old, sizes[1], new, proof) == case["valid"], case
        if case["from_reference_leaves"]:
            assert roots(consistency_ranges(*sizes)) == proof


def test_signed_notes():
    for case in vectors("signed_note")["cases"]:
        keys = [Verifier.parse(key) for key in case["verifier_keys"]]
        if case["valid"]:
            assert case["note"].startswith(open_note(case["note"], keys) + "\n")
        else:
            with pytest.raises(BadProof):
                open_note(case["note"], keys)


def test_checkpoints():
    known = vectors("checkpoints")
    key, leaves = Verifier.parse(known["verifier_key"]), [e.encode() for e in known["entries_utf8"]]
    for size, note in enumerate(known["checkpoints_by_size"]):
        head = open_checkpoint(note, [key], known["origin"])
        assert (head.size, [head.root]) == (size, roots([(0, size)], leaves))
        assert note.startswith(f"{head}\n")
        with pytest.raises(BadProof, match="not of 'other'"):
            open_checkpoint(note, [key], "other")
