"""Reading checkpoints and verifier keys, which e-mail or a shell may have reformatted."""

import os
import re
from os import PathLike

from verdict_ledger.adapters.files.source import Source
from verdict_ledger.domain import limits
from verdict_ledger.domain.proofs.signing import Verifier

# A path, or a checkpoint's own text.
CheckpointSource = str | PathLike[str]


def read_note(checkpoint: CheckpointSource) -> str:
    """A checkpoint's text, with its line ends and outer spaces put right.

    A signed note holds no carriage return or stray space, so this cannot change what was signed.
    """
    inline = isinstance(checkpoint, str) and "\n" in checkpoint
    text = str(checkpoint) if inline else Source(checkpoint, limit=limits.CHECKPOINT_BYTES).text()
    return "".join(f"{line.strip()}\n" for line in re.split(r"\r\n?|\n", text.strip()))


def read_key(key: str | PathLike[str]) -> Verifier:
    """Read a verifier key that is given as text, or as the path of a file."""
    # Unlike Path.exists, lexists does not raise on text that is not a valid file name.
    if isinstance(key, str) and ("+" in key or not os.path.lexists(key)):
        return Verifier.parse(key)
    return Verifier.parse(Source(key, limit=limits.CHECKPOINT_BYTES).text())
