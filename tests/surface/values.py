"""The fields inside a type, named by their path, so that private classes can move and be renamed.

`[]` is a list's member, `{}` a mapping's value, and `<rate>` the variant whose `type` is "rate".
"""

import dataclasses
from collections.abc import Callable, Mapping
from enum import Enum
from inspect import Parameter, isclass
from types import UnionType
from typing import Annotated, Any, Literal, NamedTuple, Union, get_args, get_origin, get_type_hints

from pydantic import BaseModel

NO_DEFAULT = Parameter.empty


class Field(NamedTuple):
    name: str
    hint: Any
    default: Any
    position: int | None


def is_record(kind):
    return isclass(kind) and (dataclasses.is_dataclass(kind) or issubclass(kind, BaseModel))


class Values:
    def __init__(self, surface, named):
        """`named` are the exported classes, which are described once, under their own names."""
        self.surface, self.named, self._given = surface, named, set()

    def describe(self, place, hint, *, given, within=()):
        """`given` is for what callers build themselves, where a new field needs a default."""
        origin, args = get_origin(hint), get_args(hint)
        kind = origin or hint
        if origin is Literal:
            self.surface.choices(place, args)
        elif origin in (Union, UnionType, Annotated):
            for member in args[:1] if origin is Annotated else args:
                self.describe(place, member, given=given, within=within)
        elif origin is Callable:
            for number, member in enumerate(args[0] if isinstance(args[0], list) else (), 1):
                self.describe(f"{place}({number})", member, given=not given, within=within)
        elif not isclass(kind):
            return
        elif issubclass(kind, Enum):
            self.surface.choices(place, kind)
        elif names := [self.named[base] for base in kind.__mro__ if base in self.named]:
            self._refer(place, kind, names, given)
        elif is_record(kind) and (heirs := [k for k in self.named if issubclass(k, kind)]):
            for heir in heirs:
                self._refer(place, heir, [self.named[heir]], given)
        elif is_record(kind):
            if kind not in within:
                tag = {field.name: field.default for field in _fields(kind)}.get("type")
                variant = f"<{tag}>" if isinstance(tag, str) else ""
                self.record(place + variant, kind, given=given, within=within)
        elif issubclass(kind, Mapping) and args:
            self.describe(f"{place}{{}}", args[1], given=given, within=within)
        else:
            for member in args:
                self.describe(f"{place}[]", member, given=given, within=within)

    def _refer(self, place, kind, names, given):
        for name in names:
            self.surface.promise(place, f"may be {name}")
        if kind not in self.named:
            self.record(place, kind, given=given)
        elif given and is_record(kind) and kind not in self._given:
            self._given.add(kind)
            self.record(names[0], kind, given=True)

    def record(self, place, kind, *, given, within=()):
        built = self.surface.promise(place, "built by callers") if given else None
        for name, hint, default, position in _fields(kind):
            inner = f"{place}.{name}"
            self.surface.promise(inner, f"field {position}" if position else "field")
            self.surface.default(inner, default)
            if given and default is NO_DEFAULT:
                self.surface.demand(inner, "a value", built)
            self.describe(inner, hint, given=given, within=(*within, kind))


def _fields(kind):
    if issubclass(kind, BaseModel):
        for name, field in kind.model_fields.items():
            default = field.get_default(call_default_factory=True, validated_data={})
            default = NO_DEFAULT if field.is_required() else default
            yield Field(field.alias or name, field.annotation, default, None)
        return
    hints, position = get_type_hints(kind), 0
    for field in dataclasses.fields(kind):
        if field.name.startswith("_"):
            continue
        default = NO_DEFAULT if field.default is dataclasses.MISSING else field.default
        if field.default_factory is not dataclasses.MISSING:
            default = field.default_factory()
        position += not field.kw_only
        yield Field(field.name, hints[field.name], default, None if field.kw_only else position)
