"""Checkpoints and verifier keys, as they arrive by mail or through a shell."""

import os
import re
from os import PathLike

from verdict_ledger.adapters.files.source import Source
from verdict_ledger.domain import limits
from verdict_ledger.domain.proofs.signing import Verifier

# A path, or a checkpoint's own text.
CheckpointSource = str | PathLike[str]


def read_note(checkpoint: CheckpointSource) -> str:
    """A note can hold no CR and no stray space, so undoing those cannot change what was signed."""
    inline = isinstance(checkpoint, str) and "\n" in checkpoint
    text = str(checkpoint) if inline else Source(checkpoint, limit=limits.CHECKPOINT_BYTES).text()
    return "".join(f"{line.strip()}\n" for line in re.split(r"\r\n?|\n", text.strip()))


def read_key(key: str | PathLike[str]) -> Verifier:
    """The key itself, or a file that holds it."""
    # Unlike Path.exists, this does not raise on text that could be no name of a file.
    if isinstance(key, str) and ("+" in key or not os.path.lexists(key)):
        return Verifier.parse(key)
    return Verifier.parse(Source(key, limit=limits.CHECKPOINT_BYTES).text())
