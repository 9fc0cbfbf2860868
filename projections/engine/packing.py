"""How several values share one text column. No other module knows these layouts.

Names hold no line feed, so that is the usual separator.
"""

from collections.abc import Iterable, Mapping

from verdict_ledger.domain.items.tags import Wanted, choices
from verdict_ledger.domain.rubrics import codes
from verdict_ledger.domain.rubrics.model import Kind
from verdict_ledger.projections.engine.store import Containing, Piece

_KINDS: dict[str, Kind] = {"h": "human", "j": "judge"}


def pack_names(names: Iterable[str]) -> str:
    return "\n".join(names)


def unpack_names(packed: str | None) -> list[str]:
    return packed.split("\n") if packed else []


def pack_set(names: Iterable[str]) -> str:
    """Names that a query can look for whole, with `in_set`."""
    return "\n".join(["", *names, ""])


def in_set(name: str, *, wanted: bool = True) -> Containing:
    return Containing([f"\n{name}\n"], wanted)


def pack_tags(tags: Mapping[str, str]) -> str | None:
    """Each tag as `name=value`, which is safe because a tag's name holds no equals sign."""
    return pack_set(f"{name}={tags[name]}" for name in sorted(tags)) if tags else None


def unpack_tags(packed: str | None) -> dict[str, str]:
    return dict(line.split("=", 1) for line in unpack_names(packed) if line)


def with_tags(*wanted: Wanted | None) -> Containing | None:
    texts = [
        tuple(f"\n{name}={value}\n" for value in choices(values))
        for tags in wanted
        for name, values in (tags or {}).items()
    ]
    return Containing(texts) if texts else None


def pack_panel(raters: Iterable[tuple[Kind, str]]) -> str:
    return "\n".join([kind[0] + name for kind, name in raters])


def unpack_panel(packed: str) -> list[tuple[Kind, str]]:
    return [(_KINDS[line[0]], line[1:]) for line in unpack_names(packed)]


def pack_votes(raters_codes: Iterable[str], series: int) -> str:
    """A panel's codes, laid out so that a query can count one series with `votes_on`."""
    # Codes begin at "0", above the comma.
    return ",".join(codes.across(raters_codes, series))


def votes_on(column: str, series: int) -> Piece:
    """The part of a `pack_votes` column that has each rater's category in one series."""
    return Piece(column, series)


def pack_rating(kind: Kind, code: str, name: str) -> str:
    return f"{kind[0]}{code}{name}"


def unpack_rating(packed: str, series: int) -> tuple[Kind, str, str]:
    return _KINDS[packed[0]], packed[1 : series + 1], packed[series + 1 :]


def pack_rows(rows: Iterable[Iterable[object]]) -> str | None:
    """Rows of values with tabs between them, which no name can hold."""
    return "\n".join(["\t".join(map(str, row)) for row in rows]) or None


def unpack_rows(packed: str | None) -> list[list[str]]:
    return [line.split("\t") for line in unpack_names(packed)]


def pack_counts(counts: Mapping[str, int]) -> str | None:
    """A query can look for one of the names with `with_count`."""
    return pack_set(f"{name}\t{count}" for name, count in counts.items()) if counts else None


def unpack_counts(packed: str | None) -> dict[str, int]:
    return {row[0]: int(row[1]) for row in unpack_rows(packed) if row[0]}


def with_count(name: str) -> Containing:
    return Containing([f"\n{name}\t"])
