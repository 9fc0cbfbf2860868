"""The options that several commands take, and the ways to declare others."""

import json
from collections.abc import Callable

import click

Decorator = Callable[[Callable[..., None]], Callable[..., None]]
COUNT = click.IntRange(min=0)


def together(*options: Decorator) -> Decorator:
    """Several options as one decorator, in the order that the help shows."""

    def decorate(work: Callable[..., None]) -> Callable[..., None]:
        for option in reversed(options):
            work = option(work)
        return work

    return decorate


def pairs(
    *names: str,
    metavar: str,
    help: str,
    split: Callable[[str, str], tuple[str, str, str]] = str.partition,
    convert: Callable[[str], object] = str,
) -> Decorator:
    """An option that is given once for each NAME=VALUE. The command gets them as a dict."""

    def read(
        context: click.Context, option: click.Parameter, values: tuple[str, ...]
    ) -> dict[str, object]:
        given: dict[str, str] = {}
        for value in values:
            name, equals, rest = (part.strip() for part in split(value, "="))
            if not name or not equals:
                raise click.BadParameter(f"write it as {metavar}, not {value!r}.")
            if given.setdefault(name, rest) != rest:
                raise click.BadParameter(f"{name!r} is given twice.")
        return {name: convert(text) for name, text in given.items()}

    return click.option(*names, multiple=True, callback=read, metavar=metavar, help=help)


def json_or_text(text: str) -> object:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text


as_of = click.option(
    "--as-of",
    metavar="POSITION|TIME",
    help="Answer from the events up to a position, time or date.",
)
item_rubric = click.option(
    "--rubric", metavar="NAME", help="Needed only if the id exists under several rubrics."
)
only_rubric = click.option("--rubric", metavar="NAME", help="Only this rubric.")
output = click.option("-o", "--output", metavar="FILE", help="Default: standard output.")
reason = click.option("--reason", required=True, help="Why, for whoever audits this later.")
key = click.option("--key", help="An idempotency key: a retry with it records nothing.")
from_now = click.option(
    "--from-now", is_flag=True, help="Existing items keep the rubric version that they have."
)
where = pairs("--where", metavar="NAME=VALUE", help="Only items with this tag.")
revision = click.option(
    "--revision", type=int, help="The revision that you saw.  [default: the latest]"
)
status = click.option(
    "--status",
    type=click.Choice(["pending", "scored", "approved", "rejected", "disputed"]),
    help="Only items with this status.",
)
about_a_revision = together(item_rubric, revision, key)
