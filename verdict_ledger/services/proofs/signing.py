"""`Ledger`'s method that looks at its keys, and makes none."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from verdict_ledger.adapters.files.proofs.keyring import Keyring
from verdict_ledger.core.service import Service
from verdict_ledger.domain.errors import BadProof, Refused
from verdict_ledger.domain.proofs.signing import open_checkpoint
from verdict_ledger.services.integrity.verify import recorded_keys
from verdict_ledger.services.proofs.methods import Checkpoint, check_extends, checkpoint_of, head_of


@dataclass(frozen=True, slots=True)
class Signing:
    # `no_key` until the first signature makes one. `elsewhere` if the private key is not in the
    # key folder, and `diverged` if the log does not extend what was last signed.
    state: Literal["no_key", "ready", "elsewhere", "diverged"]
    # The verifier keys that the ledger records. The last is in use.
    keys: list[str]
    # The last checkpoint that was signed from this key folder, if the log extends it.
    last: Checkpoint | None = None


class Keys(Service):
    def signing(self) -> Signing:
        """Whether a checkpoint can be signed here, and the last that was."""
        with self._session.reading() as now:
            verifiers = recorded_keys(now.log)
        if not verifiers:
            return Signing("no_key", [])
        keyring, key, keys = Keyring(), verifiers[-1], [str(each) for each in verifiers]
        try:
            # The note is read first, so that the log cannot be older than it.
            note, last = keyring.last_signed(key.name), None
        except OSError:
            return Signing("elsewhere", keys)
        if note:
            with self._session.reading() as now:
                head = head_of(now, key)
                try:
                    check_extends(now.log, head, note)
                except (Refused, BadProof):
                    return Signing("diverged", keys)
            # One that an earlier key signed would be published beside the wrong key.
            with suppress(BadProof):
                last = checkpoint_of(note, open_checkpoint(note, [key], key.name), key)
        try:
            keyring.signer(key)
        except (Refused, OSError):
            return Signing("elsewhere", keys, last)
        return Signing("ready", keys, last)
