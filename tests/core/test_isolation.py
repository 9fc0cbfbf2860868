"""Whatever a program does to a result, the next one is the same."""

from dataclasses import fields, is_dataclass
from itertools import count

from pydantic import BaseModel

from tests.support.basics import adopt, rate_all
from verdict_ledger.adapters.files.output.writing import to_json
from verdict_ledger.domain.rubrics.parsing import parse_rubric

RUBRIC = """
name = "r"
[dimensions.label]
type = "nominal"
labels = [1, 2, 3]
levels = { 1 = "Low" }
[approve]
label = [1, 2]
"""


def spoil(value):
    if is_dataclass(value):
        parts = [getattr(value, field.name) for field in fields(value)]
    elif isinstance(value, BaseModel | dict):
        parts = list(dict(value).values())
    else:
        parts = list(value) if isinstance(value, list | tuple) else []
    for part in parts:
        spoil(part)
    if isinstance(value, list | dict):
        value.clear()


def results(ledger):
    adopt(ledger, RUBRIC)
    rate_all(ledger, "r", "label", a=[1, 2, 3] * 30, b=[3, 1, 2] * 30)
    stricter = parse_rubric(RUBRIC.replace("[1, 2]\n", "[1]\n"))
    ledger.seat("lead")
    case = ledger.open_case(ledger.drift().alerts[0].id)
    return [
        case,
        ledger.rate("i0", {"label": 3}),
        ledger.reconcile("i1", scores={"label": 1}, reason="Agreed"),
        ledger.why("i0"),
        ledger.cards(),
        ledger.task("i0"),
        ledger.log(),
        ledger.rubrics(),
        ledger.replay(stricter),
        ledger.propose(case.case, "amend", rubric=stricter),
        ledger.dossier(case.case),
        ledger.overview(),
        ledger.judge("r", model="m", dry_run=True),
    ]


def test_results_share_nothing_with_caches(new_ledger):
    first = results(new_ledger())
    expected = to_json(first)
    spoil(first)
    assert to_json(results(new_ledger())) == expected


def test_results_share_nothing_with_what_is_kept_between_transactions(ledger):
    def answers():
        return [
            *(ledger.senate(), ledger.dossier("case-1"), ledger.drift()),
            *(ledger.users(), ledger.rubrics(), ledger.rubric("r", version=1), ledger.overview()),
            *(ledger.instructions(), ledger.why("i0"), ledger.methods(), ledger.log()),
            list(ledger.watch(name=f"w{next(watchers)}", once=True)),
        ]

    watchers = count()
    recorded = [results(ledger), ledger.add_user("ann", roles=["rater"])]
    for _ in ("while the case is open", "once it is closed"):
        expected = to_json(first := answers())
        spoil([first, recorded])
        assert to_json(answers()) == expected
        if ledger.senate().cases[0].open:
            recorded = ledger.vote("case-1", True)
    assert ledger.rubric("r").definition.approve == {"label": [1]}
