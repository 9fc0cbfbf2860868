"""The ledger's remedies, as flags and commands."""

import shlex
from collections.abc import Iterable

from verdict_ledger.domain.remedies import Control, Option, worded

# Where a flag is not simply its keyword with hyphens.
_FLAGS = {
    "aliases": "alias",
    "columns": "column",
    "file_type": "type",
    "settings": "setting",
    "tags": "tag",
    "values": "value",
    # A program finds them in the report, which the command prints whole only as JSON.
    "problems": "json",
}


def _name(option: Option) -> str:
    return "--" + _FLAGS.get(option.name, option.name).replace("_", "-")


def arguments(options: Iterable[Option]) -> list[str]:
    """As a command takes them. An option with no value is a switch."""
    return [word for option in options for word in (_name(option), option.example) if word]


def flag(option: Option) -> str:
    example = option.example
    # These hold a user's heading or name, and must survive being pasted into a shell.
    is_pair = option.name in ("aliases", "columns", "where", "wide") and "=" in example
    if (is_pair or (option.name == "round" and example)) and example[0] not in "'\"":
        example = shlex.quote(example)
    return f"{_name(option)} {example}".strip()


def _typed(control: Control) -> str:
    if isinstance(control, Option):
        return flag(control)
    words = [word if isinstance(word, str) else flag(word) for word in control.arguments]
    return f"`{' '.join(['vledger', control.name, *words])}`"


def for_terminal(message: str) -> str:
    return worded(message, _typed)
