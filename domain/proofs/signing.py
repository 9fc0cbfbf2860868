"""Signed notes and checkpoints, in the C2SP formats. docs/reference/proofs.md describes them."""

import re
from base64 import b64decode, b64encode
from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from verdict_ledger.domain.errors import BadProof, InvalidInput
from verdict_ledger.domain.proofs.merkle import HASH_BYTES
from verdict_ledger.domain.remedies import Job, remedy

_ED25519 = b"\x01"
_PRIVATE = "PRIVATE+KEY+"
_KEY = re.compile(r"([^\s+]+)\+([0-9a-f]{8})\+([A-Za-z0-9+/]{44})")
_SIGNATURE = re.compile(r"\u2014 ([^\s+]+) (\S+)")
_CHECKPOINT = re.compile(r"([^\n]+)\n(0|[1-9][0-9]{0,18})\n([^\n]+)\n(?:[^\n]+\n)*")
MOST_SIGNATURES = 100


def to_base64(data: bytes) -> str:
    return b64encode(data).decode()


def from_base64(text: str) -> bytes:
    try:
        return b64decode(text, validate=True)
    except ValueError:
        raise BadProof("It holds a hash or signature that is not base64.") from None


@dataclass(frozen=True, slots=True)
class Verifier:
    name: str
    public: bytes

    @property
    def id(self) -> bytes:
        return sha256(f"{self.name}\n".encode() + _ED25519 + self.public).digest()[:4]

    def __str__(self) -> str:
        return f"{self.name}+{self.id.hex()}+{to_base64(_ED25519 + self.public)}"

    @classmethod
    def parse(cls, text: str) -> "Verifier":
        found = _KEY.fullmatch(text.strip()) if text.strip().isprintable() else None
        if not found or str(key := cls(found[1], from_base64(found[3])[1:])) != found[0]:
            # The text is not quoted, in case it is a private key given by mistake.
            raise InvalidInput(
                "That is not a whole verifier key, NAME+ID+KEY."
                + remedy(Job("checkpoint"), " shows it."),
                "key",
            )
        return key


class Signer:
    def __init__(self, name: str, seed: bytes) -> None:
        self._key = Ed25519PrivateKey.from_private_bytes(seed)
        self.verifier = Verifier(name, self._key.public_key().public_bytes_raw())

    @classmethod
    def parse(cls, text: str) -> "Signer | None":
        found = _KEY.fullmatch(text.strip().removeprefix(_PRIVATE))
        return cls(found[1], from_base64(found[3])[1:]) if found else None

    def secret(self) -> str:
        seed = to_base64(_ED25519 + self._key.private_bytes_raw())
        return f"{_PRIVATE}{self.verifier.name}+{self.verifier.id.hex()}+{seed}\n"

    def sign(self, text: str) -> str:
        signature = to_base64(self.verifier.id + self._key.sign(text.encode()))
        return f"{text}\n\u2014 {self.verifier.name} {signature}\n"


def open_note(note: str, keys: Sequence[Verifier]) -> str:
    """A note's text, if a known key signed it and no known key's signature fails."""
    text, blank, signatures = note.rpartition("\n\n")
    lines = signatures.split("\n")
    malformed = re.search("[\x00-\x09\x0b-\x1f\ud800-\udfff]", note)
    if malformed or not blank or lines.pop() or len(lines) > MOST_SIGNATURES:
        raise BadProof("It is not a signed note: text, an empty line, and lines of signatures.")
    known, signed = {(key.name, key.id): key for key in keys}, False
    for line in lines:
        if not (found := _SIGNATURE.fullmatch(line)) or len(data := from_base64(found[2])) < 5:
            raise BadProof("One of its signature lines is malformed.")
        if key := known.get((found[1], data[:4])):
            try:
                Ed25519PublicKey.from_public_bytes(key.public).verify(
                    data[4:], f"{text}\n".encode()
                )
            except InvalidSignature:
                raise BadProof("Its signature is wrong, so it was changed after signing.") from None
            signed = True
    if not signed:
        raise BadProof("It is not signed by the expected key.")
    return f"{text}\n"


@dataclass(frozen=True, slots=True)
class TreeHead:
    """What a checkpoint signs: the log's name, its number of events and its Merkle root."""

    origin: str
    size: int
    root: bytes

    def __str__(self) -> str:
        return f"{self.origin}\n{self.size}\n{to_base64(self.root)}\n"

    @classmethod
    def parse(cls, text: str) -> "TreeHead":
        found = _CHECKPOINT.fullmatch(text)
        if not found or len(root := from_base64(found[3])) != HASH_BYTES:
            raise BadProof("It is not a checkpoint: an origin, a size and a root, a line each.")
        return cls(found[1], int(found[2]), root)


def open_checkpoint(note: str, keys: Sequence[Verifier], origin: str) -> TreeHead:
    head = TreeHead.parse(open_note(note, keys))
    if head.origin != origin:
        raise BadProof(f"It is of the log {head.origin!r}, not of {origin!r}.")
    return head
