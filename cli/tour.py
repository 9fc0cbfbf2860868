"""The guided run behind `vledger demo`."""

import io
import random
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, redirect_stdout
from itertools import count

import click

from verdict_ledger.cli.app import App
from verdict_ledger.cli.render import terminal as out
from verdict_ledger.cli.render.cards import show_card
from verdict_ledger.cli.render.drift import show_alerts
from verdict_ledger.cli.render.gaps import show_gaps
from verdict_ledger.cli.render.replay import show_replay
from verdict_ledger.cli.render.validation import show_judges
from verdict_ledger.cli.render.why import show_why
from verdict_ledger.domain.errors import Refused
from verdict_ledger.domain.senate.motions import MotionKind
from verdict_ledger.ledger import Ledger
from verdict_ledger.projections.reports.redo import describe_redo
from verdict_ledger.projections.reports.sentences import motion_effect
from verdict_ledger.projections.retests.sentences import conclusion
from verdict_ledger.services.demo.synthetic import CLAIMS, LENIENT_FROM, RATER, overrated

CHAIR, SECOND = "synthetic-chair", "synthetic-statistician"


def run_tour(app: App) -> None:
    ledger = _seeded_ledger(app)
    app.settings["hints"] = False
    with redirect_stdout(io.StringIO()) if app.json else nullcontext():
        _introduce()
        item = _show_dispute(ledger)
        _show_gaps(ledger)
        _show_replay(ledger)
        _show_drift(ledger)
        _show_retest(ledger)
        _show_repair(ledger)
        _suggest(app, ledger, item)
    if app.json:
        alerts = ledger.drift().alerts
        app.print_json({"ledger": ledger.name, "synthetic": True, "item": item, "alerts": alerts})


def _seeded_ledger(app: App) -> Ledger:
    """A log cannot be emptied, so each run takes the first free name."""
    for number in count(1):
        ledger = app.open("demo" if number == 1 else f"demo-{number}").acting_as("synthetic-lead")
        try:
            ledger.seed_demo()
            break
        except Refused:
            ledger.close()
    return ledger


def _step(title: str, *commands: str) -> None:
    out.heading(f"== {title}", "cyan")
    for command in commands:
        _typed(command)


def _typed(command: str) -> None:
    click.secho(f"$ vledger {command}", dim=True)


class _Capture(io.StringIO):
    """Passes for the stream that it replaces, so that a terminal keeps its colours and wrapping."""

    def __init__(self) -> None:
        super().__init__()
        self._terminal = sys.stdout.isatty()

    def isatty(self) -> bool:
        return self._terminal


@contextmanager
def _only_first(sections: int, rest: str) -> Iterator[None]:
    """Cut a long answer short at a blank line, and say what was left out."""
    with redirect_stdout(_Capture()) as printed:
        yield
    out.say("\n\n".join(printed.getvalue().split("\n\n")[:sections]))
    click.secho(f"[It goes on with {rest}.]", dim=True)


def _introduce() -> None:
    out.bold("Verdict Ledger demo. All of this data is SYNTHETIC.")
    out.paragraph(
        f"A simulated person and a simulated model judge have each scored {CLAIMS} invented "
        f"claims. The judge was certified on the first {LENIENT_FROM - 1}. Then its model was "
        "swapped for one that overrates the strength of evidence, and nobody was told."
    )


def _show_dispute(ledger: Ledger) -> str:
    item = ledger.cards(status="disputed")[-1].item
    _step("The two disagree about a claim, so it is flagged", f"card {item}")
    show_card(ledger.card(item))
    reason = "The design is too weak"
    ledger.reconcile(item, verdict="rejected", reason=reason)
    _step(
        "The lead settles it, and later an auditor asks why",
        f'reconcile {item} --verdict rejected --reason "{reason}"',
        f"why {item}",
    )
    with _only_first(1, "the arithmetic of each rating, and who did what when"):
        show_why(ledger.why(item))
    return item


def _show_gaps(ledger: Ledger) -> None:
    _step("Which questions still lack evidence?", "gaps")
    with _only_first(1, "totals for each group of questions"):
        show_gaps(ledger.gaps())


def _show_drift(ledger: Ledger) -> None:
    _step("The ledger noticed the swap: agreement fell, and the certificate lapsed", "drift")
    show_alerts(ledger.drift().alerts)
    out.paragraph(
        "[Kappa is agreement beyond chance: 1 is perfect, and 0 is no better than guessing.]"
    )
    _typed("judges")
    show_judges(ledger.judges())


def _show_retest(ledger: Ledger) -> None:
    _step(
        "Did the judge change, or the claims? It rates some of its earlier ones again",
        "retest open again --rubric evidence --rater judge",
        "judge --rubric evidence --model MODEL --trial again   # simulated here",
    )
    judge, chance = ledger.acting_as("judge"), random.Random(1)
    for item in ledger.open_retest("again", rubric="evidence", rater="judge").items:
        [before] = [each.scores for each in ledger.card(item).ratings if each.kind == "judge"]
        judge.rate(item, overrated(before, chance), model="synthetic-model-2", trial="again")
        if not (retest := ledger.retest("again")).open:
            break
    out.paragraph(conclusion(retest))


def _show_repair(ledger: Ledger) -> None:
    ledger.seat(CHAIR, SECOND, RATER)
    disputed = len(ledger.cards(status="disputed"))
    _step("A panel, the Senate, suspends the judge, and then takes its lenient ratings back")
    first = _rule(ledger, ledger.drift().alerts[0].id, "suspend", "Until the old model is back")
    second = _rule(ledger, first, "redo", "Its ratings since the swap cannot be trusted")
    redo = ledger.dossier(second).redo
    assert redo is not None
    out.paragraph(
        f"The damage is repaired: {describe_redo(redo)}. Disputed claims fell from {disputed} to "
        f"{len(ledger.cards(status='disputed'))}. Every earlier state can still be read."
    )


def _rule(ledger: Ledger, about: str, motion: MotionKind, reason: str) -> str:
    case = ledger.open_case(about).case
    ledger.acting_as(CHAIR).propose(case, motion, reason=reason)
    ledger.acting_as(CHAIR).vote(case, True)
    _typed(f"senate open {about}")
    _typed(f"senate propose {case} {motion} --by {CHAIR}   # and both electors vote yes")
    ruled = ledger.acting_as(SECOND).vote(case, True)
    out.paragraph(f"{case}: ruled {motion}. {motion_effect(ruled, ruled.motions[-1])}")
    return case


def _show_replay(ledger: Ledger) -> None:
    _step(
        "What would a stricter rubric have decided?",
        "rubric show evidence > stricter.toml   # then raise its composite to 3.3",
        "replay stricter.toml",
    )
    rubric = ledger.rubric("evidence").definition
    stricter = rubric.model_copy(update={"approve": rubric.approve | {"composite": 3.3}})
    with _only_first(3, "the effect on agreement and on the gaps"):
        show_replay(ledger.replay(stricter), most=2)


def _suggest(app: App, ledger: Ledger, item: str) -> None:
    _step("Try next")
    vledger = out.command_line(app.settings | {"ledger": ledger.name})
    before = ledger.card(item).ratings[0].positions[0]
    for command in (
        f"why {item}",
        f"why {item} --as-of {before}",
        "senate show case-2",
        "cards --case case-2 --limit 10",
        "verify",
    ):
        out.say(f"{vledger} {command}")
    out.say(f"\nTo see it in a browser: {vledger} serve")
    out.say("For your own data: vledger import --help")
