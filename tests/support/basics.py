import json
import os
import re
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import pytest
from click.testing import CliRunner

from tests.support.forks import forked, run_command
from verdict_ledger import Content, Rate, Submit
from verdict_ledger.cli.main import vledger
from verdict_ledger.cli.wording import for_terminal
from verdict_ledger.domain.rubrics.parsing import parse_rubric

ROOT = Path(__file__).parents[2]
SHARED = ROOT.parent / "shared"
VLEDGER = Path(sys.executable).with_name("vledger")
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the reference data is not here")

DIMENSIONS = (
    "strength_score",
    "rigor_score",
    "relevance_score",
    "directness",
    "is_recent",
    "reproducibility_score",
)
SCREENING = """
name = "screening"
[dimensions.decision]
type = "nominal"
labels = ["exclude", "include"]
[approve]
decision = "include"
"""


def evidence(*values):
    return dict(zip(DIMENSIONS, values, strict=True))


STRONG = evidence(4, 5, 4, 3, True, 4)  # 3.80, approved
EDGE = evidence(4, 3, 4, 3, False, 3)  # 3.20, approved
WEAK = evidence(2, 2, 2, 1, False, 2)  # 1.73, rejected


def fixed_clock():
    return datetime(2026, 3, 1, 12, tzinfo=UTC)


def scale_rubric(labels, kind="ordinal", name="scale", extra=""):
    text = f'name = "{name}"\n[dimensions.label]\ntype = "{kind}"\nlabels = {json.dumps(labels)}\n'
    return parse_rubric(text + extra)


def adopt(ledger, text):
    return ledger.adopt(parse_rubric(text) if isinstance(text, str) else text, reason="For a test")


def rate_all(ledger, rubric, dimension, judges=(), prefix="i", **labels):
    """Each rater's labels for items 0, 1, 2 and so on, item by item. None is unrated."""
    commands = []
    for index, row in enumerate(zip(*labels.values(), strict=True)):
        item = {"rubric": rubric, "item": f"{prefix}{index}"}
        commands.append(Submit(**item, content=Content(text=f"Item {index}")))
        commands += [
            Rate(**item, rater=r, scores={dimension: x}, kind="judge" if r in judges else "human")
            for r, x in zip(labels, row, strict=True)
            if x is not None
        ]
    ledger.record(commands)


@contextmanager
def refused(kind, match):
    """As pytest.raises, but it matches the message as the command would print it."""
    with pytest.raises(kind) as caught:
        yield caught
    assert re.search(match, for_terminal(caught.value.message)), caught.value


def open_flags(card):
    return sorted(flag.reason for flag in card.flags if flag.open)


@dataclass
class Ran:
    code: int
    out: str
    err: str


class Cli:
    """Runs commands in this process. The kinds below give each one a process of its own."""

    def __init__(self, db, ledger):
        self.env = {"VLEDGER_DB": str(db), "VLEDGER_LEDGER": ledger, "VLEDGER_USER": "lead"}

    def run(self, *words, code=0, env=None):
        ran = self._run([str(word) for word in words], self.env | (env or {}))
        assert "Traceback" not in ran.err, ran.err
        assert code is None or ran.code == code, ran
        return ran

    def json(self, *words, **options):
        return json.loads(self.run(*words, "--json", **options).out)

    def _run(self, words, env):
        done = CliRunner().invoke(vledger, words, env=env, catch_exceptions=False)
        return Ran(done.exit_code, done.stdout, done.stderr)


class ForkedCli(Cli):
    def _run(self, words, env):
        with forked(run_command, *words, env=env) as process:
            out = process.stdout.read()
            return Ran(process.wait(), out, process.stderr.read())


class InstalledCli(Cli):
    def _run(self, words, env):
        done = subprocess.run(
            [VLEDGER, *words], env=os.environ | env, capture_output=True, text=True, cwd="/"
        )
        return Ran(done.returncode, done.stdout, done.stderr)
