"""Commands for writing a review up."""

import click

COMMANDS: list[click.Command] = []
