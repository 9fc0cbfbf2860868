"""The surface of the command line."""

import click


def describe_command(surface, place, command):
    exists = surface.promise(place, "command")
    params = command.get_params(click.Context(command, **command.context_settings))
    for number, argument in enumerate((p for p in params if isinstance(p, click.Argument)), 1):
        name = f"{place} {argument.name.upper()}"
        surface.promise(name, f"argument {number}")
        _describe_value(surface, name, argument, exists)
    for option in (p for p in params if isinstance(p, click.Option)):
        for spelling in option.opts + option.secondary_opts:
            surface.promise(f"{place} {spelling}", "flag" if option.is_flag else "option")
        _describe_value(surface, f"{place} {max(option.opts, key=len)}", option, exists)
    for name, inner in getattr(command, "commands", {}).items():
        describe_command(surface, f"{place} {name}", inner)


def _describe_value(surface, place, param, command):
    info = param.to_info_dict()
    if param.required:
        surface.demand(place, "a value", command)
    else:
        surface.promise(place, "optional")
        surface.default(place, info["default"])
    if param.multiple or param.nargs == -1:
        surface.promise(place, "repeats")
    if param.envvar:
        surface.promise(place, f"read from {param.envvar}")
    if isinstance(param.type, click.Choice):
        surface.choices(place, param.type.choices)
        surface.demand(place, "one of its choices", surface.promise(place, "takes a value"))
    elif not info.get("is_flag"):
        surface.promise(place, "takes a value")
