"""RFC 6962's recursive definition, to check the product's incremental one against."""

from hashlib import sha256


def tree_root(leaves):
    if len(leaves) < 2:
        return sha256(b"\x00" + leaves[0] if leaves else b"").digest()
    split = split_of(leaves)
    return sha256(b"\x01" + tree_root(leaves[:split]) + tree_root(leaves[split:])).digest()


def split_of(leaves):
    return 1 << ((len(leaves) - 1).bit_length() - 1)


def path(m, leaves):
    if len(leaves) == 1:
        return []
    k = split_of(leaves)
    if m < k:
        return [*path(m, leaves[:k]), tree_root(leaves[k:])]
    return [*path(m - k, leaves[k:]), tree_root(leaves[:k])]


def subproof(m, leaves, whole=True):
    if m == len(leaves):
        return [] if whole else [tree_root(leaves)]
    k = split_of(leaves)
    if m <= k:
        return [*subproof(m, leaves[:k], whole), tree_root(leaves[k:])]
    return [*subproof(m - k, leaves[k:], False), tree_root(leaves[:k])]
