from tests.support.merkle_reference import path, subproof, tree_root
from verdict_ledger.domain.proofs.merkle import Frontier
from verdict_ledger.domain.proofs.paths import (
    consistency_ranges,
    inclusion_ranges,
    is_consistent,
    is_included,
)


def test_the_root_at_every_size_also_when_resumed_from_seals():
    leaves, seals = [bytes([n]) * n for n in range(70)], {}
    for size, leaf in enumerate(leaves):
        frontier = Frontier.from_seals(seals, size)
        assert frontier.root() == tree_root(leaves[:size])
        seals[size + 1] = frontier.append(leaf)
        assert frontier.root() == tree_root(leaves[: size + 1])


def test_proofs_match_the_recursive_definitions_and_fail_when_bent():
    for size in range(1, 20):
        leaves = [bytes([n]) for n in range(size)]
        root = tree_root(leaves)
        for m in range(size):
            proof, leaf = path(m, leaves), tree_root([leaves[m]])
            assert [tree_root(leaves[a:b]) for a, b in inclusion_ranges(m, size)] == proof
            assert is_included(leaf, m, size, proof, root)
            assert not is_included(leaf, m + 1, size, proof, root)
            assert not is_included(leaf, m, size, [*proof, root], root)
            proof, old = subproof(m + 1, leaves), tree_root(leaves[: m + 1])
            assert [tree_root(leaves[a:b]) for a, b in consistency_ranges(m + 1, size)] == proof
            assert is_consistent(m + 1, old, size, root, proof)
            assert not is_consistent(m + 1, old[::-1], size, root, proof)
            assert not is_consistent(m + 1, old, size, root[::-1], proof)
