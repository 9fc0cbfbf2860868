"""Commands that say whether a judge can be trusted."""

from collections.abc import Callable
from typing import Any

import click

from verdict_ledger.cli import common, render
from verdict_ledger.cli.app import CHECK_FAILED, TOO_LITTLE_DATA, App, code_of, end, vledger
from verdict_ledger.cli.common import option, switch

_judge_options = common.together(
    option("--rubric NAME", required=True),
    option("--judge NAME", "Default: the rubric's only judge."),
    option("--round NAME", "Take the people's labels from this round."),
    common.where,
)
_validation_options = common.together(
    _judge_options,
    option("--trial NAME", "A trial, in place of a judge."),
    option("--min-sensitivity X", "A gate, from 0 to 1.", type=float),
    option("--min-specificity X", "A gate, from 0 to 1.", type=float),
)
_judged = switch("--judged", "Put the gate on the judge's opinion. That needs a valid certificate.")


def _show_with_gates(app: App, found: Any, show: Callable[[Any], None]) -> None:
    from verdict_ledger.projections.judges.sentences import gate

    app.show(found, show)
    end(code_of(found.gates), *(gate(each, found) for each in found.gates))


@vledger.group()
def trial() -> None:
    """List and show trials: runs of a judge that decide nothing."""


@trial.command("list")
@common.only_rubric
@common.as_of
def list_trials(app: App, **options: Any) -> None:
    """List every trial. `judge --trial` and `import --trial` make them."""
    app.show(app.ledger.trials(**options), render.trials.show_trials)


@trial.command()
@click.argument("name")
@common.as_of
def show(app: App, name: str, as_of: str | None) -> None:
    """Compare a trial with the judge in force."""
    app.show(app.ledger.trial(name, as_of=as_of), render.trials.show_trial)


@vledger.command()
@_validation_options
@common.as_of
def validate(app: App, rubric: str, **options: Any) -> None:
    """Measure how often a judge is wrong, by the people's verdicts.

    A gate exits 0 if the lower bound meets it, 3 if the upper bound is below it, and otherwise 4.

    \b
    vledger validate --rubric evidence --round audit --min-sensitivity 0.9
    """
    _show_with_gates(app, app.ledger.validate(rubric, **options), render.validation.show_validation)


@vledger.command()
@_validation_options
@switch("--revoke", "End the judge's certificates, so that they cover nothing.")
@common.reason
def certify(app: App, rubric: str, revoke: bool, **options: Any) -> None:
    """Record that a judge's version passed its gates, or revoke that.

    It records nothing and exits 3 if a gate fails, or 4 if the evidence is too weak.
    """
    from verdict_ledger.domain.judges.gates import NotCertified

    if revoke:
        own = {name: options.pop(name) for name in ("judge", "reason")}
        for name in (name for name, value in options.items() if value not in (None, {}, ())):
            raise click.UsageError(f"--revoke does not go with --{name.replace('_', '-')}.")
        app.show(app.ledger.revoke_certificate(rubric, **own), render.validation.show_revocation)
        return
    try:
        app.show(app.ledger.certify(rubric, **options), render.validation.show_certificate)
    except NotCertified as refusal:
        end(code_of(refusal.gates) or TOO_LITTLE_DATA, refusal.message)


@vledger.command()
@common.only_rubric
@option("--judge NAME", "Only this judge.")
@switch("--at-risk", "List the decisions that no certificate covers.")
@switch("--check", "Exit 3 unless all are valid and nothing is at risk; 4 with no judge.")
@common.as_of
def judges(app: App, check: bool, **options: Any) -> None:
    """Show whether each judge's certificate is valid."""
    from verdict_ledger.projections.judges.sentences import faults_of

    found = app.ledger.judges(**options)
    app.show(found, render.validation.show_judges)
    if not check:
        return
    if not found.judges:
        end(TOO_LITTLE_DATA, "There is no judge to check.")
    faults = [fault for judge in found.judges for fault in faults_of(judge)]
    end(CHECK_FAILED if faults else 0, *faults)


@vledger.command()
@_judge_options
@option("--group-by TAG", "Also estimate each value of this tag apart.")
@option("--against VALUE", "Give each group's difference from this one.")
@option("--min X", "A gate on the whole rate, as in validate.", type=float)
@_judged
@common.as_of
def estimate(app: App, rubric: str, **options: Any) -> None:
    """Estimate the share that people would approve, correcting the judge's errors.

    The gate exits 4 if any chosen item is beyond the frame, as one is that was added or revised
    after the round was drawn.

    \b
    vledger estimate --rubric evidence --round audit --group-by system --against baseline
    """
    _show_with_gates(app, app.ledger.estimate(rubric, **options), render.validation.show_estimate)


@vledger.command()
@click.argument("old")
@click.argument("new")
@option("--rubric NAME", required=True)
@option("--judge NAME", "Default: the only judge that rated them.")
@option(
    "--round NAME", "A random round of people's labels on both, or one for each.", multiple=True
)
@option("--min-difference X", "A gate: -0.05 allows five points worse.", type=float)
@_judged
@common.as_of
def compare(app: App, old: str, new: str, **options: Any) -> None:
    """Say whether the system NEW is better than OLD, on the same inputs.

    `import --system` and `submit --system` say whose outputs items are. The gate exits 0 if the
    lower bound meets it, 3 if the upper bound is below it, and otherwise 4.

    \b
    vledger compare night-1 night-2 --rubric sums --min-difference -0.05 --judged
    """
    from verdict_ledger.projections.releases.sentences import gate

    found = app.ledger.compare(old, new, **options)
    app.show(found, render.releases.show_comparison)
    end(code_of(found.gates), *(gate(each, found) for each in found.gates))
