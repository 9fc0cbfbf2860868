"""Writing to a terminal. Users' text passes through `safe`, so that it stays text."""

import io
import re
import shlex
import shutil
import sys
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import click

from verdict_ledger.cli.wording import for_terminal

# Control characters, and those that reorder or break the line around them.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def safe(text: object, *, lines: bool = False) -> str:
    """Escape control characters. All output comes this way, so remedies are worded here too."""
    text = for_terminal(text) if isinstance(text, str) else text
    if lines:
        return "\n".join(map(safe, str(text).split("\n")))
    return _UNSAFE.sub(lambda found: ascii(found.group())[1:-1], str(text))


class SafeOutput(io.BytesIO):
    """A file's bytes, for when it goes to a terminal and not to a pipe."""

    def write(self, data: Any) -> int:
        text = bytes(data).decode("utf-8-sig", "replace").replace("\r", "")
        click.echo(safe(text, lines=True), nl=False)
        return len(data)


def say(text: str = "") -> None:
    """For text that is ours, or already safe."""
    click.echo(text)


def bold(text: str, colour: str | None = None) -> None:
    click.secho(safe(text), bold=True, fg=colour)


def heading(text: str, colour: str | None = None) -> None:
    say()
    bold(text, colour)


def paragraph(text: str, first: str = "") -> None:
    """Later lines are indented, so that quoted text cannot pass for a line of the report."""
    line = safe(re.sub(r"[ \t\r\n]+", " ", for_terminal(text)))
    if not sys.stdout.isatty():
        say(first + line)
        return
    width = min(shutil.get_terminal_size().columns, 110)
    indent = " " * len(first)
    say(
        textwrap.fill(
            line, width, initial_indent=first, subsequent_indent=indent, break_on_hyphens=False
        )
    )


def indented(*texts: str | None) -> None:
    """A paragraph for each text that is not empty."""
    for text in filter(None, texts):
        paragraph(text, "  ")


def field(name: str, value: object, indent: int = 2, width: int = 13) -> None:
    if value not in (None, ""):
        paragraph(str(value), f"{' ' * indent}{safe(name):<{width - 1}} ")


def fields(facts: Iterable[tuple[str, object]], width: int = 13) -> None:
    for label, text in facts:
        field(label, text, width=width)


def warn(text: str) -> None:
    click.echo(safe(f"Warning: {text}"), err=True)


def say_more(count: int) -> None:
    """After a list that was cut short by this many, if it was."""
    if count > 0:
        say(f"  ... and {count:,} more; --json lists them all.")


def table(
    headers: Sequence[str],
    rows: Iterable[Sequence[object]],
    right: Sequence[int] = (),
    indent: int = 0,
) -> None:
    from tabulate import tabulate

    cells = [["" if cell is None else safe(cell) for cell in row] for row in rows]
    if not cells:
        return
    text = tabulate(
        cells,
        [safe(header) for header in headers],
        tablefmt="simple" if headers else "plain",
        disable_numparse=True,
        colalign=["right" if index in right else "left" for index in range(len(cells[0]))],
    )
    say("\n".join(" " * indent + line.rstrip() for line in text.split("\n")))


def listing(rows: Iterable[Mapping[str, object]], indent: int = 0, if_empty: str = "") -> None:
    """A table whose rows give each cell under its heading. As in a format, ">" aligns right."""
    if rows := list(rows):
        right = [index for index, name in enumerate(rows[0]) if name.startswith(">")]
        headers = [name.removeprefix(">") for name in rows[0]]
        table(headers, ([*row.values()] for row in rows), right, indent)
    elif if_empty:
        say(if_empty)


def short(text: str | None, length: int = 60) -> str:
    line = " ".join((text or "")[: length * 4].split())
    return line if len(line) <= length else f"{line[: length - 3]}..."


def some(ids: Sequence[str], most: int = 20) -> str:
    more = f", and {len(ids) - most:,} more; --json lists them all" if len(ids) > most else ""
    return ", ".join(ids[:most]) + more


def hint(*words: str, lead: str = "Next") -> None:
    """Suggest a command, quoted so that it can be pasted, and aimed at the same ledger."""
    context = click.get_current_context(silent=True)
    settings = context.find_root().obj.settings if context else {}
    if settings.get("hints", True):
        click.secho(f"\n{lead}: {command_line(settings, *words)}", dim=True)


def command_line(settings: dict[str, Any], *words: str) -> str:
    db = settings.get("db", "")
    # A URL may hold a password, which does not belong on the screen.
    where = ["--db", "URL" if "://" in db or "=" in db else db] if db else []
    where += ["--ledger", settings["ledger"]] if "ledger" in settings else []
    return safe(shlex.join(["vledger", *where, *words]))
