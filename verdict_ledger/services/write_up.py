"""`Ledger`'s methods that write a review up."""

from dataclasses import fields, replace

from verdict_ledger.core.as_of import AsOf
from verdict_ledger.core.service import Service
from verdict_ledger.core.view import LedgerView
from verdict_ledger.domain.access.events import USERS_STREAM
from verdict_ledger.domain.errors import NotFound, Refused
from verdict_ledger.domain.record import moment_of
from verdict_ledger.domain.rubrics.stages import in_order
from verdict_ledger.projections.drift.table import read_alerts
from verdict_ledger.projections.judges.standing import certificate_of
from verdict_ledger.projections.judges.validation import Validation, validate
from verdict_ledger.projections.rounds.report import round_view
from verdict_ledger.projections.rounds.table import rounds_of
from verdict_ledger.projections.write_up import report
from verdict_ledger.projections.write_up.conduct import read_conduct
from verdict_ledger.projections.write_up.document import as_markdown
from verdict_ledger.projections.write_up.flow import Flow, read_flow
from verdict_ledger.projections.write_up.models import Model, read_models
from verdict_ledger.projections.write_up.report import Methods, Stage
from verdict_ledger.projections.write_up.sentences import methods_blocks
from verdict_ledger.projections.write_up.stage_facts import StageFacts
from verdict_ledger.services.validation.evidence import gather


class WritingUp(Service):
    def methods(self, *, rubric: str | None = None, as_of: AsOf = None) -> Methods:
        """A draft of the methods section, in `markdown`, with the facts behind it.

        `rubric` keeps to the review that it is a stage of.
        """
        with self._session.reading(as_of) as now:
            return read_methods(now, self.name, rubric)


def read_methods(now: LedgerView, ledger: str, rubric: str | None) -> Methods:
    facts = _facts_by_stage(now, rubric)
    raters = {rater for stage in facts.values() for rater in stage.raters()}
    cases = [
        c for c in now.senate.cases.values() if not rubric or report.bears_on(c, facts, raters)
    ]
    found = Methods(
        ledger,
        now.position,
        now.log.frontier().root().hex(),
        moment_of(now.log.recorded_at(now.position) or None),
        [_stage(now, name, facts) for name in facts],
        [report.ruling_of(now.store, case) for case in cases],
        report.withdrawals_in(now.withdrawals, facts if rubric else None),
    )
    return replace(found, markdown=as_markdown(methods_blocks(found)))


def read_flows(now: LedgerView, rubric: str | None) -> list[Flow]:
    facts = _facts_by_stage(now, rubric)
    return [read_flow(now.store, now.versions(name)[-1], facts, now.log.at) for name in facts]


def _facts_by_stage(now: LedgerView, rubric: str | None) -> dict[str, StageFacts]:
    """Every stage of the rubric's review, or else of each review that has an item."""
    now.check_rubric(rubric)
    facts = {name: StageFacts(now.store, name) for name in in_order(now.governance, rubric)}
    used = [name for name in facts if rubric or facts[name].total("item")]
    wanted = {stage for name in used for stage in in_order(now.governance, name)}
    return {name: facts[name] for name in facts if name in wanted}


def _stage(now: LedgerView, name: str, stages: dict[str, StageFacts]) -> Stage:
    store, versions, facts, events_at = now.store, now.versions(name), stages[name], now.log.at
    flow = read_flow(store, versions[-1], stages, events_at)
    models = read_models(facts, versions[-1], events_at)
    rounds = [round_view(store, now.round(row.key)) for row in rounds_of(store, name)]
    alerts = read_alerts(store, name)
    certificates = [certificate_of(standing) for standing in now.certificates]
    samples = [found.round for found in rounds if found.random]
    for model in models:
        model.candidate = bool(model.trial and now.trials[model.trial].event.candidate)
        model.validations = _validations(now, name, model, samples) if flow.decides else []
        # A trial's certificate is its judge's too, once the judge rates with that version.
        model.certificates = [
            c
            for c in certificates
            if (c.rubric, c.judge) == (name, model.judge)
            and (c.trial == model.trial or (c.in_force and not model.trial))
        ]
    return Stage(
        **{field.name: getattr(flow, field.name) for field in fields(flow)},
        version=len(versions),
        definition=versions[-1].rubric.model_copy(deep=True),
        conduct=read_conduct(facts, versions, now.log.streams([USERS_STREAM]), events_at),
        agreement=report.read_kappas(store, versions, judges=bool(models)),
        rounds=[report.stage_round(store, versions, found) for found in rounds],
        amendments=report.amendments_in(now.governance.adoptions[name]),
        models=models,
        alerts=len(alerts),
        open_alerts=sum(alert.open for alert in alerts),
        retests=[
            report.StageRetest(retest.name, retest.event.rater, outcome.result, outcome.ratings)
            for retest in now.retests.values()
            if retest.event.rubric == name and (outcome := now.retest_outcome(retest))
        ],
    )


def _validations(
    now: LedgerView, rubric: str, model: Model, samples: list[str]
) -> list[Validation]:
    """Validate on all the model's items if people rated them too, or else on every random round.

    Reporting only one of the rounds could flatter the model.
    """

    def on(round: str | None) -> list[Validation]:
        try:
            evidence = gather(now, rubric, None if model.trial else model.judge, model.trial, round)
            found = validate(evidence, {})
        except (NotFound, Refused):
            # It has given no verdict on these items.
            return []
        return [found] if found.items else []

    whole = on(None)
    if whole and whole[0].basis == "all":
        return whole
    return [found for name in samples for found in on(name) if found.basis == "random"] or whole
