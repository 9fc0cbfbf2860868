"""Write the pages of docs/reference that come from the code: python -m scripts.reference"""

import dataclasses
import inspect
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints

import click
from pydantic import BaseModel

import verdict_ledger.api as api
from verdict_ledger import Ledger
from verdict_ledger.adapters.web.server import create_app
from verdict_ledger.cli.help import JOBS
from verdict_ledger.cli.main import vledger
from verdict_ledger.domain.registry import EVENT_CLASSES

FOLDER = Path(__file__).parent.parent / "docs" / "reference"
NOTICE = "*`make reference` generates this page from the code. Edit the docstrings, not the page.*"


def commands(names: list[str], command: click.Command) -> Iterator[tuple[list[str], Any]]:
    """A command and all its subcommands, each with the words that call it."""
    yield names, command
    for name, inner in getattr(command, "commands", {}).items():
        yield from commands([*names, name], inner)


def _commands_page() -> Iterator[str]:
    yield "# Commands"
    yield NOTICE
    yield "`vledger COMMAND --help` prints the same. Every command also takes these options."
    context = click.Context(vledger)
    options = [param for param in vledger.params if param not in vledger.own_options]
    yield _options_table(options, context)
    yield _table(
        ["Job", "Commands"],
        [
            [job, ", ".join(f"[`{name}`](#vledger-{name})" for name in names)]
            for job, names in JOBS.items()
        ],
    )
    for job, names in JOBS.items():
        yield f"## {job}"
        for name in names:
            for words, command in commands(["vledger", name], vledger.commands[name]):
                yield f"### {' '.join(words)}"
                yield f"`{' '.join([*words, *command.collect_usage_pieces(context)])}`"
                yield re.sub(r"\x08\n(.*?)(?=\n\n|\Z)", r"```\n\1\n```", command.help, flags=re.S)
                yield _options_table(command.own_options, context)
                yield "\n".join(["```sh", *command.examples, "```"])


def _options_table(options: list[Any], context: click.Context) -> str:
    records = [record for option in options if (record := option.get_help_record(context))]
    return _table(["Option", "Meaning"], [[f"`{usage}`", text] for usage, text in records])


def methods() -> dict[str, Callable[..., Any]]:
    members = inspect.getmembers(Ledger, inspect.isfunction)
    return {name: method for name, method in members if not name.startswith("_")}


def split_arguments(documented: object) -> tuple[str, dict[str, str]]:
    """A docstring's description, and what its `Args:` section says of each argument."""
    description, _, section = (inspect.getdoc(documented) or "").partition("\n\nArgs:\n")
    parts = re.split(r"^    (\w+): ", section, flags=re.M)[1:]
    return description, dict(zip(parts[::2], parts[1::2], strict=True))


def _python_page() -> Iterator[str]:
    yield "# Python methods"
    yield NOTICE
    yield (
        "These are the methods of `verdict_ledger.Ledger`. [Scripting](scripting.md) shows how "
        "to begin, and [results](results.md) gives the fields of what they return. Most are "
        "named after their command, but `import` is `import_files`, `status` is `summary`, "
        "`rubric init` is `draft_rubric`, and `senate show CASE` is `dossier`."
    )
    yield ", ".join(f"[`{name}`](#{name})" for name in methods())
    for name, method in {"Ledger": Ledger.__init__, **methods()}.items():
        hints, signature = get_type_hints(method), inspect.signature(method)
        parameters = [
            p.replace(annotation=p.empty) for p in signature.parameters.values() if p.name != "self"
        ]
        call = str(signature.replace(parameters=parameters, return_annotation=signature.empty))
        description, meanings = split_arguments(method)
        yield f"## {name}"
        yield f"`{name}{call.replace(repr(print), 'print')}`"
        yield description
        rows = [[f"`{p.name}`", _type(hints[p.name]), meanings.get(p.name, "")] for p in parameters]
        yield _table(["Argument", "Type", "Meaning"], rows)
        if hints.get("return", NoneType) is not NoneType:
            yield f"It returns {_type(hints['return'])}."


def _fields(kind: Any) -> dict[str, Any] | None:
    """The types of a result's fields, or None if this is not a result."""
    if not inspect.isclass(kind) or not kind.__module__.startswith("verdict_ledger"):
        return None
    if issubclass(kind, BaseModel):
        return {name: field.annotation for name, field in kind.model_fields.items()}
    if dataclasses.is_dataclass(kind):
        hints = get_type_hints(kind)
        return {field.name: hints[field.name] for field in dataclasses.fields(kind)}
    return get_type_hints(kind) if issubclass(kind, tuple | dict) else None


def _results() -> list[type]:
    """Each class that users meet, at any depth."""
    found: set[type] = set()

    def visit(hint: Any) -> None:
        for inner in hint if isinstance(hint, list) else get_args(hint):
            visit(inner)
        if (fields := _fields(hint)) is not None and hint not in found:
            found.add(hint)
            visit(list(fields.values()))

    visit([kind for name, kind in vars(api).items() if name[0].isupper()])
    visit([hint for method in methods().values() for hint in get_type_hints(method).values()])
    visit([hint for event in EVENT_CLASSES for hint in (_fields(event) or {}).values()])
    return sorted(found, key=lambda kind: kind.__name__.lower())


RESULTS = _results()


def _type(hint: Any) -> str:
    origin, inner = get_origin(hint), get_args(hint)
    if isinstance(hint, list):
        return f"({', '.join(map(_type, hint))})"
    if origin is Annotated:
        return _type(inner[0])
    if origin is Literal:
        return " or ".join(f"`{value!r}`" for value in inner)
    if origin in (Union, UnionType):
        return " or ".join(map(_type, inner))
    if origin:
        return f"{origin.__name__}\\[{', '.join(map(_type, inner))}\\]"
    if hint in RESULTS:
        return f"[{hint.__name__}](results.md#{hint.__name__.lower()})"
    return {NoneType: "None", ...: "..."}.get(hint) or getattr(hint, "__name__", str(hint))


def own_docstring(kind: type) -> str:
    """Not an inherited one, nor the signature that Python gives a dataclass that has none."""
    text = inspect.cleandoc(vars(kind).get("__doc__") or "")
    return "" if text.startswith(f"{kind.__name__}(") else text


def _described(kind: type) -> Iterator[str]:
    yield own_docstring(kind)
    fields = (_fields(kind) or {}).items()
    yield _table(["Field", "Type"], [[f"`{name}`", _type(hint)] for name, hint in fields])


def _results_page() -> Iterator[str]:
    yield "# Results"
    yield NOTICE
    yield (
        "These are the classes that the [Python methods](python.md) take and return. A result's "
        "fields are also its keys in `--json` and in the HTTP API. The fields are stable, but "
        "a class's name is stable only if you can import it from `verdict_ledger`."
    )
    for kind in RESULTS:
        yield f"## {kind.__name__}"
        yield from _described(kind)


def _events_page() -> Iterator[str]:
    yield "# Event types"
    yield NOTICE
    yield "These fields are an event's `data`. [Events](events.md) says how an event is stored."
    for event in sorted(EVENT_CLASSES, key=lambda event: event.topic):
        yield f"## {event.topic}"
        yield from _described(event)


def routes() -> Iterator[tuple[str, dict[str, Any], dict[str, Any]]]:
    """Each route's method and path, its description in OpenAPI, and the schemas that this uses."""
    described = create_app(Ledger()).openapi()
    for path, verbs in described["paths"].items():
        for verb, route in verbs.items():
            yield f"{verb.upper()} {path}", route, described["components"]["schemas"]


def _routes_page() -> Iterator[str]:
    yield "# HTTP routes"
    yield NOTICE
    yield (
        "[The HTTP API](http.md) says how to sign in and what an error looks like. A parameter "
        "means the same as the [Python argument](python.md) of that name. Those in bold are "
        "required. A running server gives the full schemas at `/openapi.json`."
    )
    for name, route, schemas in routes():
        yield f"## {name}"
        yield route.get("description", "")
        taken = {each["name"]: each["required"] for each in route.get("parameters", ())}
        yield _listed("Parameters", taken)
        body = re.search(r"schemas/([\w-]+)", str(route.get("requestBody")))
        schema = schemas[body[1]] if body else {}
        required = schema.get("required", ())
        yield _listed("Body", {field: field in required for field in schema.get("properties", ())})


def _listed(label: str, required: dict[str, bool]) -> str:
    names = [f"**`{name}`**" if needed else f"`{name}`" for name, needed in required.items()]
    return f"{label}: {', '.join(names)}" if names else ""


def _table(headings: list[str], rows: list[list[str]]) -> str:
    lines = [headings, ["---"] * len(headings), *rows] if rows else []
    cells = ([" ".join(cell.split()).replace("|", "\\|") for cell in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)


def pages() -> dict[Path, str]:
    parts = {
        "commands.md": _commands_page(),
        "python.md": _python_page(),
        "results.md": _results_page(),
        "routes.md": _routes_page(),
        "event-types.md": _events_page(),
    }
    return {FOLDER / name: "\n\n".join(filter(None, page)) + "\n" for name, page in parts.items()}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
