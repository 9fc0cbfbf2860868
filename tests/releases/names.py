"""The names that a program can use, each under the command, method or route that it belongs to."""

import dataclasses
import inspect
import re
from pathlib import Path
from typing import Literal, get_args, get_origin, get_type_hints

import click
from pydantic import BaseModel

import verdict_ledger
from verdict_ledger.adapters.web.server import create_app
from verdict_ledger.cli.main import vledger


def offered():
    return dict([*_commands("vledger", vledger), *_python(), *_routes(), _variables()])


def shown_in(manual):
    """Those that the manual sets as code, under an owner that it sets as code too."""
    code = " ".join(re.findall(r"```.*?```|`[^`]+`", manual, re.S))
    words = set(re.findall(r"[\w-]+", code))
    # The manual says that a command's options are its method's keywords.
    words |= {word.lstrip("-").replace("-", "_") for word in words}
    return {
        owner: sorted(names & words)
        for owner, names in sorted(offered().items())
        if owner == "environment"
        or re.findall(r"[\w-]+", owner.removesuffix(" gives"))[-1] in words
    }


def _commands(path, command):
    names = {spelling for param in command.params for spelling in param.opts if spelling[0] == "-"}
    for param in command.params:
        names.update(param.type.choices if isinstance(param.type, click.Choice) else ())
    common = {"--db", "--ledger", "--by", "--json"}
    yield path, names if command is vledger else names - common
    for name, inner in getattr(command, "commands", {}).items():
        yield from _commands(f"{path} {name}", inner)


def _python():
    yield "verdict_ledger", set(verdict_ledger.__all__)
    for name in verdict_ledger.__all__:
        kind = getattr(verdict_ledger, name)
        if issubclass(kind, Exception):
            yield name, {base.__name__ for base in kind.__mro__}
        else:
            yield name, set(inspect.signature(kind).parameters)
    for name, method in inspect.getmembers(verdict_ledger.Ledger, inspect.isfunction):
        if name[0] != "_":
            yield f"Ledger.{name}", set(inspect.signature(method).parameters)
            yield f"Ledger.{name} gives", _keys(get_type_hints(method).get("return"), set())


def _keys(hint, seen):
    """A result's fields at any depth, which are its JSON keys too, and their fixed values."""
    if get_origin(hint) is Literal:
        return set(get_args(hint))
    if get_args(hint) or not inspect.isclass(hint) or hint in seen:
        return {key for inner in get_args(hint) for key in _keys(inner, seen)}
    seen.add(hint)
    if issubclass(hint, BaseModel):
        fields = {name: field.annotation for name, field in hint.model_fields.items()}
    else:
        fields = get_type_hints(hint) if dataclasses.is_dataclass(hint) else {}
    return {*fields, *(key for inner in fields.values() for key in _keys(inner, seen))}


def _routes():
    described = create_app(verdict_ledger.Ledger()).openapi()
    schemas = described["components"]["schemas"]
    for path, methods in described["paths"].items():
        for method, route in methods.items():
            taken = {parameter["name"] for parameter in route.get("parameters", ())}
            taken |= _properties(route.get("requestBody"), schemas, set())
            yield f"{method.upper()} {path}", taken
            # The keys further in are those of a method's result.
            reply = re.search(r"schemas/([\w-]+)", str(route["responses"].get("200")))
            yield (
                f"{method.upper()} {path} gives",
                {*schemas[reply[1]]["properties"]} if reply else set(),
            )


def _properties(node, schemas, seen):
    if isinstance(node, list):
        return {name for inner in node for name in _properties(inner, schemas, seen)}
    if not isinstance(node, dict):
        return set()
    if isinstance(target := node.get("$ref"), str) and target not in seen:
        seen.add(target)
        return _properties(schemas[target.rpartition("/")[2]], schemas, seen)
    return {*node.get("properties", ())} | _properties(list(node.values()), schemas, seen)


def _variables():
    package = Path(verdict_ledger.__file__).parent
    files = [file for part in package.iterdir() for file in part.glob("**/*.py")]
    source = " ".join(file.read_text() for file in [*files, *package.glob("*.py")])
    return "environment", set(re.findall(r"\b(?:VLEDGER|OPENAI)_[A-Z_]+", source))
