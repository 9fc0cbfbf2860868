"""RFC 6962 inclusion and consistency proofs. A proof is the roots of some ranges of leaves."""

from collections.abc import Sequence

from verdict_ledger.domain.proofs.merkle import HASH_BYTES, node_hash

# From a start, inclusive, to an end, exclusive.
Range = tuple[int, int]


def _middle(start: int, end: int) -> int:
    return start + (1 << ((end - start - 1).bit_length() - 1))


def inclusion_ranges(index: int, size: int) -> list[Range]:
    """The siblings on the way from a leaf up to the root."""
    start, end, ranges = 0, size, []
    while end - start > 1:
        middle = _middle(start, end)
        ranges.append((middle, end) if index < middle else (start, middle))
        start, end = (start, middle) if index < middle else (middle, end)
    return ranges[::-1]


def is_included(leaf: bytes, index: int, size: int, proof: Sequence[bytes], root: bytes) -> bool:
    if not 0 <= index < size or any(len(each) != HASH_BYTES for each in (leaf, *proof)):
        return False
    ranges = inclusion_ranges(index, size)
    if len(ranges) != len(proof):
        return False
    for (start, _), sibling in zip(ranges, proof, strict=True):
        leaf = node_hash(leaf, sibling) if start > index else node_hash(sibling, leaf)
    return leaf == root


def consistency_ranges(old: int, size: int) -> list[Range]:
    """The old tree's last subtree, unless that is all of it, and then that subtree's siblings."""
    start, end, ranges = 0, size, []
    while end != old:
        middle = _middle(start, end)
        ranges.append((middle, end) if old <= middle else (start, middle))
        start, end = (start, middle) if old <= middle else (middle, end)
    return [(start, end)] * (start > 0) + ranges[::-1]


def is_consistent(
    old: int, old_root: bytes, size: int, root: bytes, proof: Sequence[bytes]
) -> bool:
    if not 0 < old <= size or any(len(each) != HASH_BYTES for each in proof):
        return False
    ranges = consistency_ranges(old, size)
    if len(ranges) != len(proof):
        return False
    before = after = old_root
    for (start, end), sibling in zip(ranges, proof, strict=True):
        if end == old:
            before = after = sibling
        elif start >= old:
            after = node_hash(after, sibling)
        else:
            before, after = node_hash(sibling, before), node_hash(sibling, after)
    return (before, after) == (old_root, root)
