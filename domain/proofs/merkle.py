"""The log as an RFC 6962 Merkle tree.

Each event's seal is its leaf hash followed by the root of every perfect subtree that ends at it,
smallest first. So any subtree's root is one slice of one seal, whatever the batches were.
"""

from collections.abc import Iterator, Mapping
from hashlib import sha256

HASH_BYTES = 32
EMPTY_ROOT = sha256(b"").digest()


def leaf_data(stream: str, version: int, topic: str, state: bytes) -> bytes:
    """No stream or event name can hold a line feed, so the parts cannot be confused."""
    return f"{stream}\n{version}\n{topic}\n".encode() + state


def leaf_hash(data: bytes) -> bytes:
    return sha256(b"\x00" + data).digest()


def node_hash(left: bytes, right: bytes) -> bytes:
    return sha256(b"\x01" + left + right).digest()


def peaks(start: int, end: int) -> Iterator[tuple[int, int]]:
    """The last position and the height of each perfect subtree that makes up a range."""
    while start < end:
        height = (end - start).bit_length() - 1
        start += 1 << height
        yield start, height


class Frontier:
    """The roots of the tree's perfect subtrees: all that is needed to go on appending."""

    def __init__(self, size: int = 0, roots: list[bytes] | None = None) -> None:
        self.size = size
        self._roots = roots or []

    @classmethod
    def from_seals(cls, seals: Mapping[int, bytes], end: int, start: int = 0) -> "Frontier":
        roots = [
            seals[position][height * HASH_BYTES : (height + 1) * HASH_BYTES]
            for position, height in peaks(start, end)
        ]
        return cls(end - start, roots)

    def append(self, data: bytes) -> bytes:
        """Add a leaf, and return its seal."""
        seal = top = leaf_hash(data)
        carry = self.size
        while carry & 1:
            top = node_hash(self._roots.pop(), top)
            seal += top
            carry >>= 1
        self._roots.append(top)
        self.size += 1
        return seal

    def root(self) -> bytes:
        if not self._roots:
            return EMPTY_ROOT
        root = self._roots[-1]
        for left in reversed(self._roots[:-1]):
            root = node_hash(left, root)
        return root
