"""`Ledger`'s methods that write a review up."""

from dataclasses import fields, replace
from importlib.metadata import version

from verdict_ledger.core.as_of import AsOf
from verdict_ledger.core.service import Service
from verdict_ledger.core.view import LedgerView
from verdict_ledger.domain.access.events import USERS_STREAM
from verdict_ledger.domain.errors import NotFound, Refused
from verdict_ledger.domain.record import moment_of
from verdict_ledger.projections.drift.table import read_alerts
from verdict_ledger.projections.judges.standing import certificate_of
from verdict_ledger.projections.judges.validation import Validation, validate
from verdict_ledger.projections.rounds.report import round_view
from verdict_ledger.projections.rounds.table import rounds_of
from verdict_ledger.projections.write_up import report
from verdict_ledger.projections.write_up.conduct import read_conduct
from verdict_ledger.projections.write_up.document import as_markdown
from verdict_ledger.projections.write_up.models import Model, read_models
from verdict_ledger.projections.write_up.report import Methods, Stage
from verdict_ledger.projections.write_up.reviews import LinkedStages
from verdict_ledger.projections.write_up.sentences import methods_blocks
from verdict_ledger.services.duplicates import duplicate_counts
from verdict_ledger.services.reviews import read_stages, reviews_of, update_begins
from verdict_ledger.services.validation.evidence import gather


class WritingUp(Service):
    def methods(
        self, *, rubric: str | None = None, since: AsOf = None, as_of: AsOf = None
    ) -> Methods:
        """Draft a review's methods section.

        The result has the draft in `markdown`, and the facts behind each of its sentences.

        Args:
            rubric: Only the review that has this stage. The default is every review.
            since: For an updated review, the position, time or date at which the update began.
                Papers from then on count as new.
            as_of: A position, time or date to answer as of. The default is now.
        """
        with self._session.reading(as_of) as now:
            return read_methods(now, self.name, rubric, since)


def read_methods(now: LedgerView, ledger: str, rubric: str | None, since: AsOf) -> Methods:
    groups = read_stages(now, rubric, start := update_begins(now, since))
    facts = {name: stage.facts for linked in groups for name, stage in linked.stages.items()}
    raters = {rater for stage in facts.values() for rater in stage.raters()}
    cases = [
        c for c in now.senate.cases.values() if not rubric or report.bears_on(c, facts, raters)
    ]
    found = Methods(
        ledger,
        now.position,
        now.log.frontier().root().hex(),
        moment_of(now.log.recorded_at(now.position) or None),
        version("verdict-ledger"),
        start,
        [_stage(now, name, linked) for linked in groups for name in linked.stages],
        reviews_of(groups),
        [report.ruling_of(now.store, case) for case in cases],
        report.withdrawals_in(now.withdrawals, facts if rubric else None),
    )
    return replace(found, markdown=as_markdown(methods_blocks(found)))


def _stage(now: LedgerView, name: str, linked: LinkedStages) -> Stage:
    store, versions, events_at = now.store, now.versions(name), now.log.at
    flow, facts = linked.flow(name), linked.facts[name]
    models = read_models(facts, versions[-1], events_at)
    rounds = [round_view(store, now.round(row.key)) for row in rounds_of(store, name)]
    alerts = read_alerts(store, name)
    judges = linked.stages[name].facts.judges()
    model_alerts = [alert for alert in alerts if not judges.isdisjoint(alert.raters)]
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
        **duplicate_counts(now, name)._asdict(),
        conduct=read_conduct(facts, versions, now.log.streams([USERS_STREAM]), events_at),
        agreement=report.read_kappas(store, versions, judges=bool(models)),
        rounds=[report.stage_round(store, versions, found) for found in rounds],
        amendments=report.amendments_in(now.governance.adoptions[name]),
        models=models,
        alerts=len(alerts),
        open_alerts=sum(alert.open for alert in alerts),
        model_alerts=len(model_alerts),
        open_model_alerts=sum(alert.open for alert in model_alerts),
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
            # The model has given no verdict on these items.
            return []
        return [found] if found.items else []

    whole = on(None)
    if whole and whole[0].basis == "all":
        return whole
    return [found for name in samples for found in on(name) if found.basis == "random"] or whole
