"""Private signing keys, and the last checkpoint that each log's keys have signed."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path

import platformdirs

from verdict_ledger.adapters.files.output.writing import writing
from verdict_ledger.domain.errors import Refused
from verdict_ledger.domain.proofs.signing import Signer, Verifier
from verdict_ledger.domain.remedies import Job, Option, remedy


class Keyring:
    """The folder of private keys, which is `VLEDGER_KEYS` or in the user's configuration."""

    def __init__(self) -> None:
        default = platformdirs.user_config_path("verdict-ledger") / "keys"
        self.folder = Path(os.environ.get("VLEDGER_KEYS") or default).expanduser()

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Let one signer work at a time.

        Two at once could each sign a different continuation of the last checkpoint.
        """
        # Imported here because Windows lacks fcntl, and must still be able to check a receipt.
        import fcntl

        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with (self.folder / "lock").open("a") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX)
                yield
        except OSError as error:
            raise Refused(
                f"Cannot keep keys in {self.folder}: {error.strerror}. See VLEDGER_KEYS."
            ) from None

    def _path(self, origin: str, suffix: str) -> Path:
        # The origin comes from the database, so it is not trusted as a file's name.
        return self.folder / f"{sha256(origin.encode()).hexdigest()[:16]}.{suffix}"

    def create(self, origin: str) -> Signer:
        signer = Signer(origin, os.urandom(32))
        path = self._path(origin, f"{signer.verifier.id.hex()}.key")
        path.touch(0o600)
        with writing(path) as file:
            file.write(signer.secret().encode())
        return signer

    def signer(self, key: Verifier) -> Signer:
        path = self._path(key.name, f"{key.id.hex()}.key")
        signer = Signer.parse(path.read_text(errors="replace")) if path.exists() else None
        if signer is None or signer.verifier != key:
            raise Refused(
                f"This ledger's private key is not at {path}. Copy its folder from where it was "
                "made, or set VLEDGER_KEYS."
                + remedy("If it is lost, run ", Job("checkpoint", Option("new_key")), ".")
                + remedy(
                    "A receipt can also be made without it, with ",
                    Option("checkpoint", "FILE"),
                    ".",
                )
            )
        return signer

    def last_signed(self, origin: str) -> str | None:
        path = self._path(origin, "checkpoint")
        return path.read_text("utf-8", "replace") if path.exists() else None

    def remember(self, origin: str, note: str) -> None:
        with writing(self._path(origin, "checkpoint")) as file:
            file.write(note.encode())
