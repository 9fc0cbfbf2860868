"""Finding the machine's own PostgreSQL programs."""

import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from verdict_ledger.domain.errors import StoreError
from verdict_ledger.domain.remedies import Job, Option, remedy

OLDEST_MAJOR = 15
_INSTALL = remedy(
    "Install it with `apt install postgresql`, `brew install postgresql@17` or "
    "`conda install -c conda-forge postgresql`, or give ",
    Option("db"),
    " the URL of a server.",
)


def find_programs(major: int | None = None) -> Path:
    """The folder with `postgres` and `initdb`, of exactly this major version if one is given."""
    other_majors = set()
    for folder in _candidates():
        found = _major_of(folder)
        if found == major or (major is None and found >= OLDEST_MAJOR):
            return folder
        other_majors.add(found)
    if major is not None:
        others = ", ".join(str(found) for found in sorted(other_majors) if found) or "none"
        raise StoreError(
            f"This data folder was made by PostgreSQL {major} and opens only with it "
            f"(versions found: {others}). Install PostgreSQL {major} and put it on PATH."
            + remedy(
                "To move to a newer version, run ", Job("backup"), " and restore into a new folder."
            )
        )
    raise StoreError(f"PostgreSQL {OLDEST_MAJOR} or later was not found." + _INSTALL)


def _candidates() -> Iterator[Path]:
    # Beside Python is where conda and `make` put it, whether or not that environment is active.
    for path in (None, Path(sys.executable).parent):
        if found := shutil.which("postgres", path=path):
            yield Path(found).resolve().parent
    # Debian and Homebrew keep each major version in a folder that is not on PATH.
    yield from sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    for prefix in ("/opt/homebrew/opt", "/usr/local/opt"):
        yield from sorted(Path(prefix).glob("postgresql*/bin"), reverse=True)
    if pg_config := shutil.which("pg_config"):
        yield Path(_output(pg_config, "--bindir").strip())


def _major_of(folder: Path) -> int:
    """The major version of the PostgreSQL programs in a folder, or 0 if it has none."""
    if not ((folder / "postgres").is_file() and (folder / "initdb").is_file()):
        return 0
    found = re.search(r"\) (\d+)", _output(folder / "postgres", "--version"))
    return int(found.group(1)) if found else 0


def _output(*command: str | Path) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout
