"""Packs an edited rubric file into a draft, which is short enough to go in an address.

The address holds the whole edit, so a replay outlives the server and can be sent to a colleague.
"""

import json
import zlib
from base64 import urlsafe_b64decode, urlsafe_b64encode

from verdict_ledger.domain import limits
from verdict_ledger.domain.errors import InvalidInput


def pack(text: str, base: str) -> str:
    """Compress `text`, given `base`, the file that it was edited from.

    A line that `base` also has is stored as its distance there from the last such line, which is
    mostly 1. Any other line is stored as text.
    """
    places, at = {line: n for n, line in enumerate(base.split("\n"))}, 0
    lines, steps = base.split("\n"), list[int | str]()
    for line in text.split("\n"):
        if line in places:
            place = at + 1 if lines[at + 1 : at + 2] == [line] else places[line]
            steps.append(place - at)
            at = place
        else:
            steps.append(line)
    packer = zlib.compressobj(9, zdict=base.encode())
    packed = packer.compress(json.dumps(steps, ensure_ascii=False).encode()) + packer.flush()
    return urlsafe_b64encode(packed).decode().rstrip("=")


def unpack(draft: str, base: str) -> str:
    """Undo `pack`. zlib's checksums refuse a draft that is cut short or has another base."""
    unpacker, lines = zlib.decompressobj(zdict=base.encode()), base.split("\n")
    text, at, size = [], 0, 0
    try:
        packed = unpacker.decompress(urlsafe_b64decode(draft + "=="), 8 * limits.RUBRIC_BYTES)
        for step in json.loads(packed):
            text.append(step if isinstance(step, str) else lines[at := at + step])
            if (size := size + len(text[-1]) + 1) > limits.RUBRIC_BYTES + 1:
                break
        else:
            if unpacker.eof:
                return "\n".join(text)
    except (ValueError, zlib.error, TypeError, IndexError, RecursionError):
        pass
    raise InvalidInput("This replay's address is incomplete, or was mistyped.")
