from dataclasses import field, make_dataclass

import click
import pytest
from fastapi import APIRouter, FastAPI
from pydantic import create_model

from tests.surface.commands import describe_command
from tests.surface.current import current_surface
from tests.surface.facts import Surface, read_released
from tests.surface.names import describe_name
from tests.surface.routes import describe_app
from tests.surface.values import Values


def test_everything_released_still_holds():
    released = read_released()
    assert {"Ledger: exported", "vledger: command", "GET /api/v1/why: route"} <= released
    breaks = current_surface(released).breaks(released)
    assert not breaks, "\n".join(breaks)


def function(thing):
    describe_name(values := Values(Surface(), {}), "f", thing)
    return values.surface


def command(*params):
    describe_command(surface := Surface(), "c", click.Command("c", params=list(params)))
    return surface


def option(*names, choices=None, **settings):
    return click.Option(names or ["--a"], type=choices and click.Choice(choices), **settings)


def nested(*fields, name="Inner", side="return"):
    def call(given): ...

    fields = [(each, int) if isinstance(each, str) else each for each in fields]
    outer = make_dataclass("Outer", [("rows", list[make_dataclass(name, fields)] | None)])
    call.__annotations__ = {side: outer}
    return function(call)


def route(endpoint):
    app, router = FastAPI(), APIRouter()
    router.post("/r")(endpoint)
    app.include_router(router, include_in_schema=False)
    describe_app(values := Values(Surface(), {}), app)
    return values.surface


def body(**fields):
    def endpoint(sent: create_model("Body", **fields)): ...

    return route(endpoint)


ADDITIONS = {
    "an optional argument": (function(lambda a: 0), function(lambda a, b=1: 0)),
    "a default for a required argument": (function(lambda a: 0), function(lambda a=1: 0)),
    "a keyword also by position": (function(lambda *, a: 0), function(lambda a: 0)),
    "keywords in another order": (function(lambda *, a, b: 0), function(lambda *, b, a: 0)),
    "an option": (command(), command(option())),
    "an option made optional": (command(option(required=True)), command(option())),
    "a choice": (command(option(choices="x")), command(option(choices="xy"))),
    "a result's trailing field": (nested("a"), nested("a", "b")),
    "a private class renamed": (nested("a"), nested("a", name="Other")),
    "an input's optional field": (
        nested("a", side="given"),
        nested("a", ("b", int, field(default=1)), side="given"),
    ),
    "an optional query parameter": (route(lambda a: 0), route(lambda a, b=1: 0)),
    "an optional body field": (body(a=int), body(a=int, b=(int, 1))),
}
BREAKS = {
    "no longer f(a): keyword": (function(lambda a: 0), function(lambda a, /: 0)),
    "no longer f(a): argument 1": (function(lambda a, b: 0), function(lambda b, a: 0)),
    "no longer f(a): defaults to 1": (function(lambda a=1: 0), function(lambda a=2: 0)),
    "newly f(b): demands a value": (function(lambda a: 0), function(lambda a, *, b: 0)),
    "no longer c -a: option": (command(option("-a", "--all")), command(option("--all"))),
    "newly c --a: demands a value": (command(), command(option(required=True))),
    "no longer c --a: may be 'y'": (command(option(choices="xy")), command(option(choices="x"))),
    "newly c --a: demands one of its choices": (command(option()), command(option(choices="x"))),
    "no longer c --a: defaults to None": (command(option()), command(option(default="x"))),
    "no longer f().rows[].a: field 1": (nested("a"), nested("b", "a")),
    "newly f(given).rows[].b: demands a value": (
        nested("a", side="given"),
        nested("a", "b", side="given"),
    ),
    "newly POST /r ?a: demands a value": (route(lambda a=1: 0), route(lambda a: 0)),
    "no longer POST /r body.a: field": (body(a=int), body(b=(int, 1))),
    "newly POST /r body.b: demands a value": (body(a=int), body(a=int, b=int)),
}


@pytest.mark.parametrize("change", ADDITIONS)
def test_an_addition_passes(change):
    before, after = ADDITIONS[change]
    assert after.breaks(set(before.lines())) == []


@pytest.mark.parametrize("complaint", BREAKS)
def test_a_break_is_named(complaint):
    before, after = BREAKS[complaint]
    assert complaint in after.breaks(set(before.lines()))
