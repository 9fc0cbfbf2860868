"""What every command shares: the `vledger` group, the ledger, output and errors."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar

import click

from verdict_ledger.cli.help import split_examples, write_examples, write_jobs, write_options
from verdict_ledger.cli.render.terminal import safe
from verdict_ledger.cli.wording import for_terminal

if TYPE_CHECKING:
    from verdict_ledger.ledger import Ledger

CHECK_FAILED = 3
TOO_LITTLE_DATA = 4

Answer = TypeVar("Answer")


class App:
    def __init__(self) -> None:
        self.settings: dict[str, Any] = {}

    @cached_property
    def ledger(self) -> Ledger:
        return self.open(self.settings.get("ledger"))

    def open(self, name: str | None) -> Ledger:
        from verdict_ledger.ledger import Ledger

        db, by = self.settings.get("db"), self.settings.get("by")
        return click.get_current_context().with_resource(Ledger(db, name, by=by, channel="cli"))

    @property
    def json(self) -> bool:
        return bool(self.settings.get("json"))

    def show(self, answer: Answer, render: Callable[[Answer], object]) -> None:
        if self.json:
            self.print_json(answer)
        else:
            render(answer)

    def print_json(self, answer: object) -> None:
        from verdict_ledger.adapters.files.output.writing import to_json

        click.echo(to_json(answer, wording=for_terminal))

    def wrote(self, output: str, empty: str | None = None) -> None:
        """Tell of a file that was written. `empty` is why a chart has nothing in it."""
        name = safe(output)
        nothing = f"There is nothing to draw. {empty} {name} says only that."
        message = nothing if empty else f"Wrote {name}."
        self.show({"file": name, "empty": empty}, lambda _: click.echo(message))

    def write(self, output: str, content: bytes) -> None:
        from verdict_ledger.adapters.files.output.writing import writing

        with writing(output) as file:
            file.write(content)

    def with_bar(
        self, label: str, work: Callable[..., Answer], *args: Any, **options: Any
    ) -> Answer:
        """Call `work`. If it takes several steps, draw its progress on a terminal's stderr."""
        with ExitStack() as stack:
            bar = None

            def advance(done: int, total: int) -> None:
                nonlocal bar
                if bar is None and done < total and sys.stderr.isatty():
                    bar = stack.enter_context(
                        click.progressbar(length=total, label=label, file=sys.stderr, show_pos=True)
                    )
                if bar is not None:
                    bar.length = total
                    bar.update(done - bar.pos)

            return work(*args, **options, progress=advance)


def _remember(context: click.Context, option: click.Parameter, value: object) -> None:
    if value == "":
        raise click.BadParameter("it is empty.")
    if value and option.name:
        context.find_root().ensure_object(App).settings[option.name] = value


def _common_options() -> list[click.Option]:
    """On every group and command, so that they work before or after its name."""
    shared: dict[str, Any] = {"expose_value": False, "callback": _remember}
    where = "A PostgreSQL URL, or a folder for a private server.  [env: VLEDGER_DB]"
    which = "Which ledger in that database.  [env: VLEDGER_LEDGER; default: default]"
    who = "Who acts.  [env: VLEDGER_USER; default: the login name]"
    return [
        click.Option(["--db"], metavar="URL|FOLDER", help=where, **shared),
        click.Option(["--ledger"], metavar="NAME", help=which, **shared),
        click.Option(["--by"], metavar="NAME", help=who, **shared),
        click.Option(["--json"], is_flag=True, help="Print one JSON document.", **shared),
    ]


def run(context: click.Context, work: Callable[..., None], /, **options: Any) -> None:
    """Run a command with the `App` first, and turn the ledger's errors into exit code 1."""
    from verdict_ledger.domain.errors import LedgerError

    try:
        work(context.find_root().ensure_object(App), **options)
    except LedgerError as error:
        raise click.ClickException(safe(error.message, lines=True)) from None


def end(code: int, *messages: str) -> NoReturn:
    for message in messages:
        click.echo(safe(message), err=True)
    sys.exit(code)


def code_of(checks: Iterable[Any]) -> int:
    """The exit code after checks of a minimum. One that failed outranks one that is unsettled."""
    results = {check.result for check in checks}
    return CHECK_FAILED if "failed" in results else TOO_LITTLE_DATA if "unsettled" in results else 0


def check_new_file(output: str | None, may_hold: str) -> None:
    """Refuse to overwrite a file that the ledger could not make again, unless it is empty."""
    if output and (path := Path(output)).is_file() and path.stat().st_size:
        raise click.ClickException(
            f"{output!r} exists, and may hold {may_hold}. Remove it, or use another name."
        )


class _FileName(click.types.StringParamType):
    """Text for which the shell offers file names. The ledger itself says if the file is missing."""

    def shell_complete(
        self, ctx: click.Context, param: click.Parameter, incomplete: str
    ) -> list[Any]:
        from click.shell_completion import CompletionItem

        return [CompletionItem(incomplete, type="file")]


class _Documented(click.Command):
    """What commands and groups share: the common options, and examples at the end of the help."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.help, self.examples = split_examples(self.help or "")
        for param in self.params:
            if param.type is click.STRING and "FILE" in (param.metavar or param.name or "").upper():
                param.type = _FileName()
        self.own_options = [param for param in self.params if isinstance(param, click.Option)]
        self._own_count = len(self.params)
        self.params += _common_options()

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        write_options(ctx, formatter, "Options", self.own_options)
        if isinstance(self, click.Group):
            self.format_commands(ctx, formatter)
        common = self.get_params(ctx)[self._own_count :]
        write_options(ctx, formatter, "Options of every command", common)

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        write_examples(self.examples, formatter)


class Command(_Documented):
    def invoke(self, ctx: click.Context) -> None:
        assert self.callback is not None
        run(ctx, self.callback, **ctx.params)


class Group(_Documented, click.Group):
    command_class = Command
    group_class = type

    def list_commands(self, ctx: click.Context) -> list[str]:
        """In the order of the work, not of the alphabet."""
        return list(self.commands)


class _TopGroup(Group):
    group_class = Group  # type: ignore[assignment]

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        write_jobs(self, formatter)


@click.group(cls=_TopGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="verdict-ledger", prog_name="vledger")
def vledger() -> None:
    """Record how claims and answers were judged, explain each decision, and watch agreement.

    New here? Run `vledger demo`. Each command has its own --help, with examples.

    \b
    vledger import ratings.csv --rubric claims.toml
    vledger why claim-7
    vledger replay stricter.toml
    """
