"""Whether a backup or a receipt can be made without text."""

from collections.abc import Iterable

from verdict_ledger.adapters.postgres.mapper import StoredRow, decode, sharing_reader
from verdict_ledger.domain.erasure.texts import texts_of
from verdict_ledger.domain.errors import Refused
from verdict_ledger.domain.text import at_positions


def check_withholdable(rows: Iterable[StoredRow]) -> None:
    read = sharing_reader()
    hashed = [row[0] for row in rows if row[5] is None and texts_of(decode(*row, read).event)]
    if hashed:
        raise Refused(
            f"Nothing was written. The text {at_positions(hashed, 50)} was recorded in format 1, "
            "where it is inside the hash and cannot be left out."
        )
