"""Commands for sharing out work."""

import click

COMMANDS: list[click.Command] = []
