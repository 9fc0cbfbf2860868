"""The guided run behind `vledger demo`."""

import io
import shlex
from contextlib import nullcontext, redirect_stdout
from itertools import count

import click

from verdict_ledger.cli.app import App
from verdict_ledger.cli.render.cards import show_card, show_recorded
from verdict_ledger.cli.render.drift import show_alerts
from verdict_ledger.cli.render.gaps import show_gaps
from verdict_ledger.cli.render.replay import show_replay
from verdict_ledger.cli.render.senate import show_case, show_dossier
from verdict_ledger.cli.render.terminal import hints_off, paragraph, safe, say
from verdict_ledger.cli.render.validation import show_judges
from verdict_ledger.cli.render.why import show_why
from verdict_ledger.domain.errors import Refused
from verdict_ledger.ledger import Ledger
from verdict_ledger.services.demo.synthetic import CLAIMS, LENIENT_FROM, RATER


def run_tour(app: App) -> None:
    ledger = _seeded_ledger(app)
    with redirect_stdout(io.StringIO()) if app.json else nullcontext(), hints_off():
        item = _show_review(ledger)
        _show_ruling(ledger)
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
        except Refused:
            ledger.close()
        else:
            return ledger
    raise AssertionError("unreachable")


def _step(title: str, command: str) -> None:
    say()
    click.secho(f"== {title}", bold=True, fg="cyan")
    click.secho(f"$ vledger {command}\n", dim=True)


def _show_review(ledger: Ledger) -> str:
    click.secho("Verdict Ledger demo. All of this data is SYNTHETIC.", bold=True)
    paragraph(
        f"A simulated rater and a simulated judge have each scored {CLAIMS} invented claims. The "
        f"judge was certified on the first {LENIENT_FROM - 1}. Since then it has run on a new "
        "model, which is lenient about the strength of evidence. Nobody raised the alarm."
    )
    item = ledger.cards(status="disputed")[-1].item
    _step("They disagree about a claim, so it is flagged", f"card {item}")
    show_card(ledger.card(item))
    reason = "The design is too weak to support the claim"
    _step("The lead reconciles it", f'reconcile {item} --verdict rejected --reason "{reason}"')
    show_recorded(ledger.reconcile(item, verdict="rejected", reason=reason))
    _step("An auditor asks why", f"why {item}")
    show_why(ledger.why(item))
    _step("Where is evidence still lacking?", "gaps")
    show_gaps(ledger.gaps())
    _step("The monitors have caught the lenient judge", "drift")
    show_alerts(ledger.drift().alerts)
    _step("The judge's certificate lapsed as soon as its model changed", "judges")
    show_judges(ledger.judges())
    return item


def _show_ruling(ledger: Ledger) -> None:
    alert, members = ledger.drift().alerts[0], ["synthetic-chair", "synthetic-statistician", RATER]
    ledger.seat(*members)
    case = ledger.open_case(alert.id).case
    _step("The alert goes before the Senate, which reads the dossier", f"senate show {case}")
    show_dossier(ledger.dossier(case))
    _step("It votes to suspend the judge", f"senate vote {case} yes")
    ledger.acting_as(members[0]).propose(case, "suspend", reason="Until the old model is back")
    ledger.acting_as(members[0]).vote(case, True)
    show_case(ledger.acting_as(members[1]).vote(case, True, reason="It began with the new model"))
    _step("What would a stricter rubric have decided?", "replay stricter.toml")
    rubric = ledger.rubric("evidence").definition
    stricter = rubric.model_copy(update={"approve": rubric.approve | {"composite": 3.3}})
    show_replay(ledger.replay(stricter), most=5)


def _suggest(app: App, ledger: Ledger, item: str) -> None:
    say()
    click.secho("== Try next", bold=True, fg="cyan")
    db = app.settings.get("db", "")
    # A URL may hold a password, which does not belong on the screen.
    where = f" --db {'URL' if '://' in db or '=' in db else shlex.quote(db)}" if db else ""
    before = ledger.card(item).ratings[0].positions[0]
    for command in (
        "queue --limit 10",
        f"why {item} --as-of {before}",
        "agreement --rubric evidence --dimension strength_score",
        "senate show case-1",
        "verify",
    ):
        say(safe(f"vledger{where} --ledger {ledger.name} {command}"))
    say()
    say(safe(f"To see it in a browser: vledger{where} --ledger {ledger.name} serve"))
    say("For your own data: vledger import --help")
