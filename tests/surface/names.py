"""The surface of the names that `verdict_ledger` exports."""

from dis import get_instructions
from functools import cached_property
from inspect import Parameter, getattr_static, isclass, isroutine, signature
from typing import get_type_hints

from tests.surface.values import is_record

PROTOCOLS = {"__enter__", "__exit__", "__iter__", "__len__", "__getitem__", "__bool__"}


def describe_name(values, name, thing):
    surface = values.surface
    surface.promise(name, "exported")
    if not isclass(thing):
        if callable(thing):
            _describe_call(values, name, thing)
        return
    for base in thing.__mro__[1:-1]:
        if base in values.named or base.__module__ == "builtins":
            surface.promise(name, f"extends {base.__name__}")
    if is_record(thing):
        values.record(name, thing, given=False)
    elif "__init__" in _own_members(thing):
        _describe_call(values, name, thing.__init__, skip=1, given=not issubclass(thing, Exception))
        for attribute in _set_by_init(thing):
            if not attribute.startswith("_"):
                surface.promise(f"{name}.{attribute}", "attribute")
    for member in _own_members(thing):
        if member in PROTOCOLS:
            surface.promise(f"{name}.{member}", "method")
        elif not member.startswith(("_", "model_")):
            _describe_member(values, f"{name}.{member}", thing, member)


def _own_classes(kind):
    """Whichever of our classes defines a member, but not what a library's base class brings."""
    return [base for base in kind.__mro__ if base.__module__.startswith("verdict_ledger")]


def _own_members(kind):
    return {member for base in _own_classes(kind) for member in vars(base)}


def _set_by_init(kind):
    inits = [base.__init__ for base in _own_classes(kind) if "__init__" in vars(base)]
    steps = [step for init in inits for step in get_instructions(init)]
    return {step.argval for step in steps if step.opname == "STORE_ATTR"}


def _is_required(param):
    variadic = param.kind in (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)
    return param.default is Parameter.empty and not variadic


def _describe_member(values, place, kind, name):
    member = getattr_static(kind, name)
    if isinstance(member, property | cached_property):
        values.surface.promise(place, "attribute")
        getter = member.fget if isinstance(member, property) else member.func
        values.describe(place, get_type_hints(getter).get("return"), given=False)
    elif isinstance(member, classmethod | staticmethod):
        values.surface.promise(place, "called on the class")
        _describe_call(values, place, getattr(kind, name))
    elif isroutine(member):
        _describe_call(values, place, member, skip=1)


def _describe_call(values, place, function, skip=0, given=True):
    surface, hints = values.surface, get_type_hints(function)
    exists = surface.promise(place, "callable")
    for number, param in enumerate(list(signature(function).parameters.values())[skip:], 1):
        unnamed = {Parameter.VAR_POSITIONAL: "*", Parameter.VAR_KEYWORD: "**"}
        inner = f"{place}({unnamed.get(param.kind, param.name)})"
        if param.kind not in (Parameter.KEYWORD_ONLY, Parameter.VAR_KEYWORD):
            surface.promise(inner, f"argument {number}")
        if param.kind not in (Parameter.POSITIONAL_ONLY, Parameter.VAR_POSITIONAL):
            surface.promise(inner, "keyword")
        if _is_required(param):
            surface.demand(inner, "a value", exists)
        surface.default(inner, param.default)
        values.describe(inner, hints.get(param.name), given=given)
    values.describe(f"{place}()", hints.get("return"), given=False)
