"""No inner layer names a flag or a command, and every remedy leads to a real one."""

import ast
import json
import re

import click
import pytest

from tests.support.basics import ROOT
from verdict_ledger.adapters.files.output.writing import to_json
from verdict_ledger.adapters.files.reading import Problem
from verdict_ledger.adapters.files.source import Source
from verdict_ledger.adapters.judge.advice import CUT_OFF, TIMED_OUT, with_advice
from verdict_ledger.adapters.web.wording import for_a_page
from verdict_ledger.cli.main import vledger
from verdict_ledger.cli.wording import flag, for_terminal
from verdict_ledger.domain.errors import NotFound
from verdict_ledger.domain.remedies import (
    Job,
    Message,
    Option,
    at_position,
    dated,
    position_text,
    remedy,
    without_remedies,
)
from verdict_ledger.domain.text import listed, upper_first
from verdict_ledger.services.imports.report import ImportRefused, ImportReport

INNER = ("domain", "projections", "verdict_ledger/core", "verdict_ledger/services", "adapters")
EXCEPTIONS = {
    # The flags of other programs.
    "adapters/files/formats/inspect_logs.py": {"--no-log-samples"},
    "adapters/postgres/local/programs.py": {"--bindir", "--version"},
    "adapters/postgres/local/server.py": {
        "--auth",
        "--encoding",
        "--locale",
        "--data-checksums",
        "--",
    },
    # A dashed line.
    "adapters/rendering/charts.py": {"--"},
    # The OpenAPI document says where a token comes from.
    "adapters/web/access.py": {"`vledger user add`"},
}
# A bare pair of hyphens at the end is how an f-string begins a flag.
NAMED = re.compile(r"(?<![\w-])--(?:[a-z][a-z-]*|\Z)|`vledger\b[^`]*`?")


def nodes(*folders):
    for folder in folders:
        paths = sorted((ROOT / folder).rglob("*.py"))
        assert paths, folder
        for path in paths:
            name = path.relative_to(ROOT).as_posix()
            yield from ((name, node) for node in ast.walk(ast.parse(path.read_text())))


def strings(*folders):
    """A walk meets a docstring's statement before its text."""
    docstrings = set()
    for path, node in nodes(*folders):
        if isinstance(node, ast.Expr):
            docstrings.add(node.value)
        elif is_text(node) and node not in docstrings:
            yield path, node


def is_text(node):
    return isinstance(node, ast.Constant) and isinstance(node.value, str)


def is_call(node, name):
    """Of our own class: click's is written `click.Option`."""
    return (
        isinstance(node, ast.Call)
        and getattr(node.func, "id", "") == name
        and is_text(node.args[0])
    )


def calls(name):
    folders = ("domain", "projections", "verdict_ledger", "adapters", "cli")
    found = [(path, node) for path, node in nodes(*folders) if is_call(node, name)]
    assert found
    return found


def commands(group=vledger, above=()):
    for name, command in group.commands.items():
        yield " ".join((*above, name)), command
        if isinstance(command, click.Group):
            yield from commands(command, (*above, name))


FLAGS = {
    name: {word for param in command.params for word in (*param.opts, *param.secondary_opts)}
    for name, command in commands()
}


def test_no_inner_layer_names_a_flag_or_a_command():
    named = [
        f"{path}:{node.lineno}: {word}"
        for path, node in strings(*INNER)
        for word in NAMED.findall(node.value)
        if word not in EXCEPTIONS.get(path, ())
    ]
    assert not named, "\n".join(named)


def test_every_job_is_a_command_that_takes_its_options():
    for path, job in calls("Job"):
        name = job.args[0].value
        assert name in FLAGS, f"{path}:{job.lineno}"
        given = {flag(Option(a.args[0].value)) for a in job.args if is_call(a, "Option")}
        assert given <= FLAGS[name], f"{path}:{job.lineno}"


def test_every_option_is_a_flag_of_some_command():
    real = set().union(*FLAGS.values())
    for path, option in calls("Option"):
        assert flag(Option(option.args[0].value)) in real, f"{path}:{option.lineno}"


def test_each_interface_words_a_remedy_in_its_own_way():
    error = NotFound("No such case." + remedy("See ", Job("senate show"), "."))
    assert str(error) == "No such case. See `senate show`."
    assert for_terminal(error.message) == "No such case. See `vledger senate show`."
    assert for_a_page(error.message) == "No such case. See the Senate page."


def test_options_are_worded_with_their_examples():
    message = Message("Give ", Option("columns", "item=ID"), " or ", Option("id_prefix"), ".")
    assert message == "Give `columns` (item=ID) or `id_prefix`."
    assert for_terminal(message) == "Give --column item=ID or --id-prefix."
    job = Job("rubric adopt", "FILE", Option("reason", "TEXT"))
    assert for_terminal(Message(job)) == "`vledger rubric adopt FILE --reason TEXT`"


def test_text_added_on_either_side_keeps_the_controls():
    inner = Message(Option("as_of"))
    assert for_terminal("a " + inner) == "a --as-of"
    assert for_terminal(inner + " b") == "--as-of b"
    assert for_terminal("a " + inner + " b " + inner) == "a --as-of b --as-of"
    assert for_terminal(inner) == "--as-of"


def test_a_page_leaves_out_only_the_remedies_that_need_a_terminal():
    message = (
        "It failed."
        + remedy("Run ", Job("rebuild"), ", then see ", Job("cards"), ".")
        + remedy("Change ", Option("as_of"), ".")
        + " Nothing was recorded."
    )
    assert for_a_page(message) == "It failed. Change “As of”. Nothing was recorded."


@pytest.mark.parametrize(
    "text", ["{0} {as_of} {{}}", "a -- b", "Run `vledger verify`. See --kind."]
)
@pytest.mark.parametrize("wording", [str, for_terminal, for_a_page])
def test_a_users_text_is_left_as_it_is(text, wording):
    assert wording(text) == text
    assert wording(text + remedy("See ", Job("cards"), ".")).startswith(f"{text} See ")


def test_a_files_fault_keeps_its_remedy(tmp_path):
    (path := tmp_path / "a.csv").write_text("item\n")
    fault = Source(path).fault("it is odd." + remedy("See ", Option("sheet"), "."))
    assert for_terminal(fault.message) == "a.csv: it is odd. See --sheet."
    assert for_a_page(fault.message) == "a.csv: it is odd."


def test_a_refused_import_keeps_the_remedies_of_its_rows():
    problem = Problem("a.csv", 2, None, "It is odd." + remedy("See ", Option("kind"), "."))
    message = ImportRefused(ImportReport(problems=[problem] * 12)).message
    assert for_terminal(message).count("It is odd. See --kind.\n") == 10
    assert "and 2 more. --json lists them all.\n" in for_terminal(message)
    assert "See" not in for_a_page(message)


def test_a_judges_failure_gets_its_advice_when_it_is_reported():
    assert for_terminal(with_advice(TIMED_OUT)) == "The call timed out. See --timeout."
    assert for_terminal(with_advice(CUT_OFF)).endswith("tokens. See --max-tokens.")
    assert with_advice("The server answered 500.") == "The server answered 500."


def test_a_position_is_a_number_for_programs_and_a_date_for_pages():
    advice = remedy("Run ", Job("verify"), ".")
    message = upper_first(
        "it lapsed " + listed([at_position(1200), "since " + position_text(7)]) + "." + advice
    )
    plain = "It lapsed at position 1,200 and since position 7."
    assert json.loads(to_json([message], wording=without_remedies)) == [plain]
    dates = {1200: "1 May", 7: "2 March"}
    assert dated(without_remedies(message), dates.get) == "It lapsed on 1 May and since 2 March."
