from tests.merkle_reference import tree_root
from verdict_ledger.domain.merkle import Frontier


def test_the_root_at_every_size_also_when_resumed_from_seals():
    leaves, seals = [bytes([n]) * n for n in range(70)], {}
    for size, leaf in enumerate(leaves):
        frontier = Frontier.from_seals(seals, size)
        assert frontier.root() == tree_root(leaves[:size])
        seals[size + 1] = frontier.append(leaf)
        assert frontier.root() == tree_root(leaves[: size + 1])
