"""Whatever a team does, the ledger answers or refuses. VLEDGER_TEST_SEEDS sets how many try."""

import io
import json
import os
import random

import pytest

from tests.adapters.web.client import Client
from tests.support.queries import QUERIES, ask_the_app, ask_the_command, commands
from tests.support.random_team import RUBRIC, Team, WholeTeam
from verdict_ledger import InvalidInput, NotFound
from verdict_ledger.adapters.web.server import create_app

SEEDS = int(os.environ.get("VLEDGER_TEST_SEEDS", "4"))
STEPS = 50
NEED_VERDICTS = {"agreement", "validate", "estimate", "compare", "trial"}
# These histories have too few items for a retest.
NO_RETEST = {"retest show again"}
CATALOGUE = {"P": {"requirements": {"R": ["Sub-1: a", "Sub-2: b"]}}}


def answers(ledger, items, as_of=None):
    """Every query. Only agreement may be refused: on a number with no bands, or with no verdict."""
    senate, rubric = ledger.senate(as_of=as_of), ledger.rubric(RUBRIC, as_of=as_of).definition
    first = ledger.rubric(RUBRIC, version=1).definition
    found = {
        "cards": ledger.cards(as_of=as_of),
        "why": [ledger.why(item, as_of=as_of) for item in items],
        "queue": ledger.queue(as_of=as_of),
        "overview": ledger.overview(as_of=as_of),
        "drift": ledger.drift(as_of=as_of),
        "replay": ledger.replay(first, as_of=as_of),
        "senate": senate,
        "dossiers": [ledger.dossier(case.case, as_of=as_of) for case in senate.cases[-3:]],
    }
    for name in ("verdict", next(iter(rubric.dimensions))):
        try:
            found[name] = ledger.agreement(RUBRIC, dimension=name, basis="current", as_of=as_of)
        except (InvalidInput, NotFound):
            assert not (rubric.approve if name == "verdict" else rubric.dimensions[name].bands)
            assert name == "verdict" or rubric.dimensions[name].type == "number"
    for form in ("ratings", "cards"):
        ledger.export(form, file := io.BytesIO(), as_of=as_of)
        found[f"{form}.csv"] = file.getvalue()
    return found


@pytest.mark.parametrize("seed", range(SEEDS))
def test_any_history_is_answered_verified_and_rebuilt(ledger, write, seed):
    chance = random.Random(seed)
    ledger.import_files(write("catalogue.json", json.dumps(CATALOGUE)))
    team = Team(ledger, chance)
    for _ in range(STEPS // 2):
        team.step()
    position, early = ledger.position(), team.items[:6]
    then = answers(ledger, early)
    for _ in range(STEPS // 2):
        team.step()

    assert answers(ledger, early, as_of=position) == then
    now = answers(ledger, team.items[:6])
    assert ledger.export("events", io.BytesIO()).entries == ledger.position()
    ledger.export("history", io.BytesIO(), rubric=RUBRIC)
    key = ledger.checkpoint().key
    for why in now["why"]:
        check = ledger.check_receipt(ledger.receipt(why.card.item), key=key)
        assert (check.ok, check.status) == (True, why.card.status)
    assert ledger.verify().ok
    assert ledger.rebuild().corrected == 0


def test_the_list_of_queries_has_every_command_that_takes_as_of():
    asked = [query.split() for query in QUERIES]
    queries = [path for path, c in commands() if any(p.name == "as_of" for p in c.params)]
    assert [p for p in queries if not any(tuple(words[: len(p)]) == p for words in asked)] == []


@pytest.mark.parametrize("seed", range(SEEDS))
@pytest.mark.usefixtures("charts_drawn_once", "connections_shared")
def test_any_history_answers_every_query_as_text_and_as_json(ledger, cli, write, tmp_path, seed):
    ledger.import_files(write("catalogue.json", json.dumps(CATALOGUE)))
    team = WholeTeam(ledger, random.Random(seed))
    start = ledger.position()
    for _ in range(STEPS // 2):
        team.step()
    team.reword_from_now()
    names = {"rubric": RUBRIC, "item": "i0", "round": "round-0", "case": "case-1"}
    names |= {"dimension": next(iter(team.versions[-1]["dimensions"])), "folder": tmp_path}
    assert ask_the_command(cli, names | {"dimension": "depth"}, f"--as-of={start}") == NO_RETEST
    # A later rubric may give no verdicts, which is all that these can lack.
    assert {query.split()[0] for query in ask_the_command(cli, names) - NO_RETEST} <= NEED_VERDICTS
    token = ledger.add_user("admin", roles=["admin"]).token
    ask_the_app(Client(create_app(ledger), token), names)
