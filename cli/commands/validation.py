"""Commands that say whether a judge can be trusted."""

from collections.abc import Callable
from typing import Any

import click

from verdict_ledger.cli import common, render
from verdict_ledger.cli.app import CHECK_FAILED, TOO_LITTLE_DATA, App, code_of, end, vledger
from verdict_ledger.cli.common import option, switch

_judge_options = common.together(
    option("--rubric NAME", "The rubric's name.", required=True),
    option("--judge NAME", "The judge's handle.  [default: the rubric's only judge]"),
    option("--round NAME", "Take the people's labels from this round.  [default: all labels]"),
    common.where,
)
_validation_options = common.together(
    _judge_options,
    option("--trial NAME", "Measure this trial, in place of a judge."),
    option(
        "--min-sensitivity X", "A gate: the least sensitivity that passes, from 0 to 1.", type=float
    ),
    option(
        "--min-specificity X", "A gate: the least specificity that passes, from 0 to 1.", type=float
    ),
)
_judged = switch("--judged", "Gate on the judge's own verdicts, which needs a valid certificate.")


def _show_with_gates(app: App, result: Any, show: Callable[[Any], None]) -> None:
    from verdict_ledger.projections.judges.sentences import gate

    app.show(result, show)
    end(code_of(result.gates), *(gate(each, result) for each in result.gates))


@vledger.group()
def trial() -> None:
    """List and show trials: judge runs that decide nothing.

    To make a trial, give --trial NAME to `judge` or to `import`.

    \b
    vledger trial list
    vledger trial show other-model
    """


@trial.command("list")
@common.only_rubric
@common.as_of
def list_trials(app: App, **options: Any) -> None:
    """List the trials, with their models and counts.

    \b
    vledger trial list --rubric sums
    """
    app.show(app.ledger.trials(**options), render.trials.show_trials)


@trial.command()
@click.argument("name")
@common.as_of
def show(app: App, name: str, as_of: str | None) -> None:
    """Compare a trial with the judge in force.

    NAME is the trial's name. This lists the items on which the two differ, and says which of
    the two people agree with.

    \b
    vledger trial show other-model
    """
    app.show(app.ledger.trial(name, as_of=as_of), render.trials.show_trial)


@vledger.command()
@_validation_options
@common.as_of
def validate(app: App, rubric: str, **options: Any) -> None:
    """Measure how often a judge is wrong, against people.

    Sensitivity is the share of what people approve that the judge approves. Specificity is the
    share of what people reject that the judge rejects.

    With a gate, it exits 0 if the lower bound meets the minimum, 3 if the upper bound is below
    the minimum, and otherwise 4.

    \b
    vledger validate --rubric sums --round audit
    vledger validate --rubric sums --round audit --min-sensitivity 0.9
    """
    _show_with_gates(app, app.ledger.validate(rubric, **options), render.validation.show_validation)


@vledger.command()
@_validation_options
@switch("--revoke", "End all of the judge's certificates under the rubric, lapsed ones too.")
@common.reason
def certify(app: App, rubric: str, revoke: bool, **options: Any) -> None:
    """Record that a judge passed its gates, or revoke that.

    The certificate is for the judge's latest version. Nothing is recorded if a gate fails
    (exit 3), if the evidence is too weak (exit 4), or if the judge's history or the choice of
    items rules it out (exit 1). The same command a second time records nothing.

    \b
    vledger certify --rubric sums --round audit --min-sensitivity 0.8 \\
        --min-specificity 0.8 --reason "Good enough for the nightly build"
    vledger certify --revoke --rubric sums --reason "Wrong answer key"
    """
    from verdict_ledger.domain.judges.gates import NotCertified

    if revoke:
        revoke_options = {name: options.pop(name) for name in ("judge", "reason")}
        for name in (name for name, value in options.items() if value not in (None, {}, ())):
            raise click.UsageError(f"--revoke does not go with --{name.replace('_', '-')}.")
        app.show(
            app.ledger.revoke_certificate(rubric, **revoke_options),
            render.validation.show_revocation,
        )
        return
    try:
        app.show(app.ledger.certify(rubric, **options), render.validation.show_certificate)
    except NotCertified as refusal:
        end(code_of(refusal.gates) or TOO_LITTLE_DATA, refusal.message)


@vledger.command()
@common.only_rubric
@option("--judge NAME", "Only this judge.")
@switch("--at-risk", "List the decisions that no certificate covers.")
@switch("--check", "Exit with an error code unless every judge can be relied on.")
@common.as_of
def judges(app: App, check: bool, **options: Any) -> None:
    """Show whether each judge's certificate is valid.

    A decision is at risk if it rests only on ratings that no certificate covers.

    With --check, it exits 3 if a judge has no valid certificate, has a decision at risk, or is
    below its minimums in a later random round. It exits 4 if there is no judge.

    \b
    vledger judges --at-risk
    vledger judges --check --rubric sums
    """
    from verdict_ledger.projections.judges.certificate_sentences import faults_of

    result = app.ledger.judges(**options)
    app.show(result, render.validation.show_judges)
    if not check:
        return
    if not result.judges:
        end(TOO_LITTLE_DATA, "There is no judge to check.")
    faults = [fault for judge in result.judges for fault in faults_of(judge)]
    end(CHECK_FAILED if faults else 0, *faults)


@vledger.command()
@_judge_options
@option("--group-by TAG", "Also give an estimate for each value of this tag.")
@option("--against VALUE", "With --group-by: give each group's difference from this one.")
@option(
    "--min X", "A gate: the least rate that passes, from 0 to 1. It ignores groups.", type=float
)
@_judged
@common.as_of
def estimate(app: App, rubric: str, **options: Any) -> None:
    """Estimate the share of items that people would approve.

    This is the judge's share of approvals, corrected for the errors that people found.

    The gate has the exit codes of `validate`. It also exits 4 if any chosen item was added or
    revised after the round was drawn.

    \b
    vledger estimate --rubric sums --round audit --min 0.5
    vledger estimate --rubric sums --group-by system --against old
    """
    result = app.with_bar("Estimating", app.ledger.estimate, rubric, **options)
    _show_with_gates(app, result, render.validation.show_estimate)


@vledger.command()
@click.argument("old")
@click.argument("new")
@option("--rubric NAME", "The rubric's name.", required=True)
@option("--judge NAME", "The judge's handle.  [default: the only judge that rated them]")
@option(
    "--round NAME",
    "A random round of people's labels on both systems. Repeat it to give one for each.",
    multiple=True,
)
@option(
    "--min-difference X",
    "A gate, from -1 to 1: -0.05 lets NEW be up to five points worse.",
    type=float,
)
@_judged
@common.as_of
def compare(app: App, old: str, new: str, **options: Any) -> None:
    """Say whether one system's answers beat another's.

    OLD and NEW are systems, as named with `import --system` or `submit --system`. They are
    compared on the inputs that both answered.

    With a gate, it exits 0 if the lower bound meets the minimum, 3 if the upper bound is below
    the minimum, and otherwise 4.

    \b
    vledger compare night-1 night-2 --rubric sums --round audit
    vledger compare night-1 night-2 --rubric sums --judged \\
        --min-difference -0.05
    """
    from verdict_ledger.projections.releases.sentences import gate

    comparison = app.with_bar("Comparing", app.ledger.compare, old, new, **options)
    app.show(comparison, render.releases.show_comparison)
    end(code_of(comparison.gates), *(gate(each, comparison) for each in comparison.gates))
