"""The generated pages are current, and the docstrings that they come from are complete."""

import inspect
import re
import shlex

import click
import pytest
from click.testing import CliRunner

from scripts import reference
from verdict_ledger import Ledger
from verdict_ledger.cli.help import JOBS, split_examples
from verdict_ledger.cli.main import vledger

COMMANDS = {" ".join(words): command for words, command in reference.commands(["vledger"], vledger)}


def test_the_generated_pages_are_current():
    stale = [path.name for path, text in reference.pages().items() if path.read_text() != text]
    assert stale == [], "Run `make reference`."


def test_help_lists_every_command_once_under_a_job(cli):
    assert sorted(name for names in JOBS.values() for name in names) == sorted(vledger.commands)
    printed = cli.run("--help").out
    assert re.search(r"Explain a decision:\n  why +Explain", printed)
    assert max(map(len, printed.splitlines())) <= 80
    listed = printed[printed.index("Get started:") : printed.index("Options of every command:")]
    # A summary that was wrapped or cut short would add a line, or end in dots.
    assert len(re.findall(r"^  .*[^.]\.$", listed, re.M)) == len(vledger.commands)
    assert len(re.findall(r"^  ", listed, re.M)) == len(vledger.commands)


def test_help_ends_with_the_examples(cli):
    assert re.search(r"Examples:\n(  .*\n)+\Z", cli.run("senate", "vote", "--help").out)
    assert split_examples("Do it.\n\n\b\nvledger it") == ("Do it.", ["vledger it"])


def parsed(example):
    """The command that an example runs. It raises if click would refuse the example's words."""
    words = shlex.split(re.split(r" [>|] | && ", example)[0], comments=True)[1:]
    context = vledger.make_context("vledger", words)
    while isinstance(context.command, click.Group) and context._protected_args:
        name, command, rest = context.command.resolve_command(
            context, [*context._protected_args, *context.args]
        )
        context = command.make_context(name, rest, parent=context)
    return context.command_path


@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_has_an_example_that_parses_and_help_for_each_option(name):
    command = COMMANDS[name]
    lines = "\n".join(command.examples).replace("\\\n", "").splitlines()
    runs = [parsed(line) for line in lines if not line.startswith("#")]
    assert any(f"{run} ".startswith(f"{name} ") for run in runs)
    assert [option.name for option in command.own_options if not option.help] == []


def test_every_argument_of_every_method_is_documented():
    wrong = []
    for name, method in {"Ledger": Ledger.__init__, **reference.methods()}.items():
        description, meanings = reference.split_arguments(method)
        arguments = [each for each in inspect.signature(method).parameters if each != "self"]
        if not description or list(meanings) != arguments:
            wrong.append(name)
    assert wrong == []


def test_every_result_event_and_route_is_described():
    kinds = [*reference.RESULTS, *reference.EVENT_CLASSES]
    assert [kind.__name__ for kind in kinds if not reference.own_docstring(kind)] == []
    assert [name for name, route, _ in reference.routes() if not route.get("description")] == []


def test_no_two_results_share_a_name_and_so_an_anchor():
    names = [kind.__name__.lower() for kind in reference.RESULTS]
    assert [name for name in set(names) if names.count(name) > 1] == []


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("vledger sen", "plain,senate"),
        ("vledger senate vote case-1 y", "plain,yes"),
        ("vledger import vot", "file,vot"),
        ("vledger replay str", "file,str"),
        ("vledger report -o out", "file,out"),
    ],
)
def test_the_shell_completes_commands_choices_and_files(typed, offered):
    request = {
        "_VLEDGER_COMPLETE": "bash_complete",
        "COMP_WORDS": typed,
        "COMP_CWORD": str(typed.count(" ")),
    }
    answer = CliRunner().invoke(vledger, prog_name="vledger", env=request)
    assert answer.output.split() == [offered]
