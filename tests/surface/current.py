"""The whole surface of the code as it is."""

from inspect import isclass

import verdict_ledger
from tests.surface.commands import describe_command
from tests.surface.facts import Surface
from tests.surface.names import describe_name
from tests.surface.routes import describe_app
from tests.surface.values import Values
from verdict_ledger.adapters.web.server import create_app
from verdict_ledger.cli.main import vledger


def current_surface(released=None):
    """To compare with `released`, a class exported since then is still described by its path."""
    exported = {name: getattr(verdict_ledger, name) for name in verdict_ledger.__all__}
    named = {
        thing: name
        for name, thing in exported.items()
        if isclass(thing) and (released is None or f"{name}: exported" in released)
    }
    values = Values(Surface(), named)
    for name, thing in exported.items():
        describe_name(values, name, thing)
    describe_command(values.surface, "vledger", vledger)
    describe_app(values, create_app(verdict_ledger.Ledger()))
    return values.surface
