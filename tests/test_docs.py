"""The manual's commands, programs and rubrics are run, and its links are followed."""

import re
import shutil

import pytest

from tests.support.basics import ROOT
from tests.support.manual import blocks, run_commands
from tests.support.model_server import checks_sums
from verdict_ledger.domain.rubrics.parsing import parse_rubric

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]


def pages_with(language):
    found = [page for page in PAGES if blocks(page.read_text(), language)]
    return pytest.mark.parametrize("page", found, ids=[page.name for page in found])


@pytest.fixture
def in_a_clone(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)


@pages_with("console")
def test_commands_run_and_print_what_is_shown(page, cli, in_a_clone, model):
    model.will_say(checks_sums)
    for shown, printed in run_commands(page.read_text(), cli):
        for expected in shown:
            assert expected.removesuffix("...").strip() in printed


@pages_with("python")
def test_programs_run(page, cli, ledger, monkeypatch, in_a_clone):
    for name, value in cli.env.items():
        monkeypatch.setenv(name, value)
    for program in blocks(page.read_text(), "python"):
        exec(program, {})
    assert ledger.verify().events


@pages_with("toml")
def test_rubrics_are_valid(page):
    assert all(parse_rubric(text).dimensions for text in blocks(page.read_text(), "toml"))


@pytest.mark.parametrize("page", PAGES, ids=[page.name for page in PAGES])
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
