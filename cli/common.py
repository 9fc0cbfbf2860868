"""The options that several commands take, and the ways to declare others."""

import json
from collections.abc import Callable
from functools import partial
from typing import Any

import click

Decorator = Callable[[Callable[..., None]], Callable[..., None]]
COUNT = click.IntRange(min=0)


def together(*options: Decorator) -> Decorator:
    """Several options as one decorator, in the order that the help shows."""

    def decorate(work: Callable[..., None]) -> Callable[..., None]:
        for add in reversed(options):
            work = add(work)
        return work

    return decorate


def option(usage: str, help: str | None = None, name: str | None = None, **more: Any) -> Decorator:
    """`usage` is as the help shows it, such as "-o --output FILE". `name` is the argument's."""
    flags = [word for word in usage.split() if word.startswith("-")]
    metavar = None if usage.endswith(flags[-1]) else usage.split()[-1]
    return click.option(*flags, *filter(None, [name]), metavar=metavar, help=help, **more)


switch = partial(option, is_flag=True)


def pairs(
    usage: str,
    help: str,
    name: str | None = None,
    split: Callable[[str, str], tuple[str, str, str]] = str.partition,
    convert: Callable[[str], object] = str,
) -> Decorator:
    """An option that is given once for each NAME=VALUE. The command gets them as a dict."""

    def read(_: click.Context, param: click.Parameter, words: list[str]) -> dict[str, object]:
        given: dict[str, str] = {}
        for word in words:
            key, equals, value = (part.strip() for part in split(word, "="))
            if not key or not equals:
                raise click.BadParameter(f"write it as {param.metavar}, not {word!r}.")
            if given.setdefault(key, value) != value:
                raise click.BadParameter(f"{key!r} is given twice.")
        return {key: convert(value) for key, value in given.items()}

    return option(usage, help, name, multiple=True, callback=read)


def _wanted(_: click.Context, __: click.Parameter, words: list[str]) -> object:
    if not words:
        return {}
    # It is slow to load, and `--help` should not wait for it.
    from verdict_ledger.domain.errors import InvalidInput
    from verdict_ledger.domain.items.tags import read_wanted

    try:
        return read_wanted(words)
    except InvalidInput as error:
        raise click.BadParameter(str(error)) from None


def json_or_text(text: str) -> object:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text


as_of = option("--as-of POSITION|TIME", "Answer from the events up to a position, time or date.")
item_rubric = option("--rubric NAME", "Needed only if the id exists under several rubrics.")
only_rubric = option("--rubric NAME", "Only this rubric.")
output = option("-o --output FILE", "Default: standard output.")
reason = option("--reason", "Why, for whoever audits this later.", required=True)
key = option("--key", "An idempotency key: a retry with it records nothing.")
from_now = switch("--from-now", "Existing items keep the rubric version that they have.")
where = option(
    "--where NAME=VALUE",
    "Only items with this tag. Two values of one tag mean either.",
    multiple=True,
    callback=_wanted,
)
revision = option("--revision", "The revision that you saw.  [default: the latest]", type=int)
status = option(
    "--status",
    "Only items with this status.",
    type=click.Choice(["pending", "scored", "approved", "rejected", "disputed"]),
)
about_a_revision = together(item_rubric, revision, key)
