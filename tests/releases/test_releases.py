"""A program that follows a release's manual keeps working, once it takes the changelog's steps.

Each folder here is a copy of what one release's manual showed. Its examples are never edited: a
change that breaks one adds to STEPS. `names.txt` errs towards listing too much, so a name that
the manual only had in another sense may be taken out of it.
"""

import re
import runpy
import shlex
import shutil
from pathlib import Path

import pytest
from fastapi.testclient import TestClient

from tests.releases.names import offered
from tests.support.basics import ROOT, SCREENING, adopt
from tests.support.manual import blocks, run_commands
from tests.support.model_server import checks_sums, evaluation
from verdict_ledger.adapters.web.server import create_app
from verdict_ledger.domain.rubrics.parsing import parse_rubric

RELEASES = sorted(Path(__file__).parent.glob("release-*"))
# The changelog's words for a step, the text of an example that it changes, and what that becomes.
STEPS = []


def pages(release):
    text = (release / "examples.md").read_text()
    for words, old, new in STEPS:
        assert words in (ROOT / "CHANGELOG.md").read_text()
        text = text.replace(old, new)
    parts = re.split(r"^## (\S+)\n", text, flags=re.M)[1:]
    return zip(parts[::2], parts[1::2], strict=True)


PAGES = [
    pytest.param(release, text, id=f"{release.name}-{page}")
    for release in RELEASES
    for page, text in pages(release)
]


@pytest.fixture
def in_its_clone(release, cli, tmp_path, monkeypatch):
    shutil.copytree(release / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    for name, value in (cli.env | {"OPENAI_API_KEY": "none"}).items():
        monkeypatch.setenv(name, value)


@pytest.mark.usefixtures("connections_shared")
@pytest.mark.parametrize(("release", "text"), PAGES)
def test_its_examples_run(text, in_its_clone, cli, ledger, owner, model):
    model.will_say(checks_sums)
    # Other ledgers that an example names must be new too.
    text = re.sub(r"--ledger (\w+)", rf"--ledger {ledger.name}\1", text)
    # Text for people may change, so only the exit codes are held to.
    ran = len(list(run_commands(text, cli)))
    for program in blocks(text, "python"):
        exec(program, {})
    for rubric in blocks(text, "toml"):
        assert parse_rubric(rubric).dimensions
    for grants in blocks(text, "sql"):
        grants = grants.replace("vledger_default", f"vledger_{ledger.name}")
        owner.execute(re.sub(r"ledger_(?=writer|auditor|eraser)", ledger.name, grants))
    for request in blocks(text, "sh"):
        assert [result["recorded"] for result in curl(request, ledger)] == [True, True]
    assert ran == text.count("$ vledger ")
    assert not ledger.position() or ledger.verify().ok


def curl(request, ledger):
    adopt(ledger, SCREENING)
    token = ledger.add_user("pipeline", roles=["pipeline"]).token
    _, url, *words = shlex.split(request.replace("\\\n", "").replace("$TOKEN", token))
    options = list(zip(words[::2], words[1::2], strict=True))
    headers = dict(value.split(": ") for flag, value in options if flag == "-H")
    reply = TestClient(create_app(ledger)).post(url, headers=headers, content=dict(options)["-d"])
    return reply.raise_for_status().json()


# What the model says to each release's program: a weak draft, a wrong one, and one that will do.
CONVERSATIONS = {
    "release-1": [
        *("Draft 1", evaluation(answer=0.5)),
        *("Draft 2", evaluation(answer=0.95), "0.4"),
        *("Draft 3", evaluation(answer=0.92), "0.9"),
    ],
    "release-2": [
        *("- Starch\n- Water", evaluation(plan=0.95)),
        *("Draft 1", evaluation(0.95, 0.5)),
        *("Draft 2", evaluation(0.95, 0.95), "supported: It dries\nrefuted: Cold helps"),
        *("Draft 3", evaluation(0.95, 0.92), "supported: It dries"),
    ],
}


@pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)
def test_its_example_program_runs(release, in_its_clone, ledger, model):
    model.will_say(*CONVERSATIONS[release.name])
    runpy.run_path("examples/iterate.py")["main"]("m", "Why stale?")
    assert ledger.card("example").text == "Draft 3"
    assert ledger.coverage("example").next_action == "finalize"


@pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)
def test_the_names_that_it_showed_are_still_there(release):
    now, gone = offered(), []
    for line in (release / "names.txt").read_text().splitlines():
        owner, _, names = line.partition(":")
        if owner not in now:
            gone.append(owner)
        gone += [f"{owner}: {name}" for name in names.split() if name not in now.get(owner, ())]
    assert gone == []
