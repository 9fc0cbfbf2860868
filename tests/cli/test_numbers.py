"""Every number that a user can give has a limit, and one past it is refused."""

import click
import pytest

from tests.support.basics import SCREENING, adopt, rate_all
from tests.support.queries import commands
from verdict_ledger import InvalidInput
from verdict_ledger.domain.rubrics.parsing import parse_rubric

# The rest of each command that takes a number.
WORDS = {
    "rate": "i0 --score decision=include",
    "retract": "i0 --rater a --reason r",
    "flag": "i0 --reason r",
    "reconcile": "i0 --verdict approved --reason r",
    "factuality": "q 1",
    "judge": "--rubric screening --model m",
    "round open": "r --rubric screening",
    "validate": "--rubric screening",
    "certify": "--rubric screening --reason r",
    "estimate": "--rubric screening",
    "agreement": "--rubric screening",
    "cards": "",
    "queue": "",
    "log": "",
    "rubric show": "screening",
    "replay": "--rubric screening",
    "senate flips": "case-1",
    "serve": "",
    "erase": "--reason r",
}
WRONG = {int: ["9" * 20, "9" * 400, "-1"], float: ["1e20", "1e999", "nan", "-2"]}
NUMBERS = [
    (" ".join(path), option.opts[-1], value)
    for path, command in commands()
    for option in command.params
    for kind, type_ in ((int, click.types.IntParamType), (float, click.types.FloatParamType))
    if isinstance(option.type, type_)
    for value in WRONG[kind]
]


@pytest.fixture
def rated(ledger):
    adopt(ledger, SCREENING)
    labels = ["include", "exclude"] * 2
    rate_all(ledger, "screening", "decision", judges=["j"], a=labels, b=labels, j=labels)
    ledger.submit("q", rubric="coverage", query="Why?", text="So.")
    ledger.seat("m")
    ledger.open_case(reason="A doubt")
    return ledger


@pytest.mark.usefixtures("connections_shared")
def test_a_number_past_its_limit_is_refused(rated, cli, model):
    model.will_say({"decision": {"reason": "Why not", "score": "include"}})
    huge = "9" * 5_000
    others = [("status", "--as-of", "9" * 20), ("status", "--as-of", huge)]
    others += [("reconcile", "--score", f"decision={huge}"), ("senate show", "", huge)]
    position, taken = rated.position(), []
    for name, option, value in NUMBERS + others:
        words = f"{name} {WORDS.get(name, '')} {option} {value}".split()
        ran = cli.run(*words, code=None)
        if ran.code not in (1, 2):
            taken.append((name, option, value[:20], ran.code))
    assert (taken, rated.position(), model.requests) == ([], position, [])


@pytest.mark.parametrize("key", ["min_ratings", "min_human_ratings"])
def test_a_rubric_cannot_ask_for_endless_ratings(key):
    with pytest.raises(InvalidInput, match=f"{key}.*limit of 1,000"):
        parse_rubric(f"{SCREENING}[policy]\n{key} = {2**62}")
