"""Whatever a team does, the ledger answers or refuses. VLEDGER_TEST_SEEDS sets how many try."""

import io
import json
import os
import random

import pytest

from tests.support.random_team import RUBRIC, Team
from verdict_ledger import InvalidInput, NotFound

SEEDS = int(os.environ.get("VLEDGER_TEST_SEEDS", "4"))
STEPS = 50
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
