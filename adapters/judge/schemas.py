"""The reply's schema, loosened for servers. Replies are still checked against the full one."""

import re
from collections.abc import Callable
from typing import Any

from verdict_ledger.adapters.judge.forms import Schema

# OpenAI's strict mode and Ollama's grammar refuse a literal that JSON has to escape.
_ESCAPED = re.compile(r'["\\\x00-\x1f]')
_BOUNDS = ("minimum", "maximum")
_BY_NAME = ("properties", "$defs")
_NESTED = ("items", "prefixItems", "anyOf", "oneOf", "allOf")


def response_format(
    schema: Schema, *, string_enums: bool = False, bounds: bool = True
) -> dict[str, Any]:
    """The request's `response_format`.

    `string_enums` turns an enum of numbers into a range, since Gemini may refuse it. Without
    `bounds`, `minimum` and `maximum` are left out, since Claude refuses them.
    """
    names: list[str] = []

    def loosened(node: Schema) -> Schema:
        names.extend(node.get("properties", ()))
        values = [node["const"]] if "const" in node else node.get("enum", [])
        rest = {name: part for name, part in node.items() if name not in ("enum", "const")}
        if any(isinstance(value, str) and _ESCAPED.search(value) for value in values):
            return {"type": "string"} | rest
        if string_enums and values and all(type(value) in (int, float) for value in values):
            return {"type": "number"} | rest | {"minimum": min(values), "maximum": max(values)}
        return node

    sent = _map_nodes(schema, loosened)
    if not bounds:
        sent = _map_nodes(sent, lambda node: {k: v for k, v in node.items() if k not in _BOUNDS})
    strict = not any(map(_ESCAPED.search, names))
    return {
        "type": "json_schema",
        "json_schema": {"name": "rating", "strict": strict, "schema": sent},
    }


def _map_nodes(node: Any, change: Callable[[Schema], Schema]) -> Any:
    if isinstance(node, list):
        return [_map_nodes(part, change) for part in node]
    if not isinstance(node, dict):
        return node
    nested = {key: _map_nodes(node[key], change) for key in _NESTED if key in node}
    for key in node.keys() & _BY_NAME:
        nested[key] = {name: _map_nodes(part, change) for name, part in node[key].items()}
    return change(node | nested)
