"""`why`, for an auditor."""

from verdict_ledger.cli.render.cards import headline, show_content, show_flags, show_ratings
from verdict_ledger.cli.render.coverage import show_points
from verdict_ledger.cli.render.judging import show_exchanges
from verdict_ledger.cli.render.terminal import field, fields, heading, hint, paragraph, say, table
from verdict_ledger.domain.rubrics.model import label_text
from verdict_ledger.projections.cards import sentences
from verdict_ledger.projections.cards.card import CardRating
from verdict_ledger.projections.reports.why import Decision, HistoryEntry, Why, Working


def show_why(why: Why, *, prompts: bool = False) -> None:
    card = why.card
    say(headline(card))
    paragraph(why.conclusion)
    if why.stages:
        heading("Stages")
        for stage in why.stages:
            field(stage.rubric, stage.conclusion)
        for stage in [stage for stage in why.stages if stage.rubric != card.rubric]:
            hint("why", card.item, "--rubric", stage.rubric)
    if card.text or card.query:
        heading("What was rated")
        show_content(card, why.requirement_text)
    if why.coverage:
        heading("Coverage")
        fields(sentences.coverage_facts(why.coverage))
        show_points(why.coverage)
    if len(card.ratings) > 1:
        heading("Side by side")
        show_ratings(card.ratings)
    workings = {(w.rater, w.reconciliation): w for w in why.workings}
    for rating in card.ratings:
        _show_rating(rating, workings.get((rating.rater, False)))
        fields(sentences.trust_facts(rating, why))
    for failure in card.failures:
        heading(f"{failure.rater} ({failure.model}), position {failure.position}")
        paragraph(sentences.failure(failure), "  ")
        fields(sentences.call_facts(failure.call))
    show_flags(card)
    if final := card.reconciliation:
        heading(f"{sentences.reconciled_by(final)}, position {final.position}")
        field("Verdict", final.verdict)
        field("Reason", final.reason)
        if working := workings.get((final.by, True)):
            _show_working(working)
    if why.composite_basis:
        say()
        paragraph(why.composite_basis)
    if len(why.decisions) > 1:
        _show_decisions(why.decisions)
    heading(f"History up to position {why.as_of}")
    _show_history(why.events)
    calls = [step for step in why.events if step.data.get("provenance")]
    if prompts:
        for step in calls:
            show_exchanges(step)
    elif calls:
        hint("why", card.item, "--rubric", card.rubric, "--prompts")


def _show_rating(rating: CardRating, working: Working | None) -> None:
    who = sentences.rater_kind(rating)
    positions = ", ".join(map(str, rating.positions))
    heading(f"{rating.rater} ({who}), position {positions}: {rating.verdict or 'no verdict'}")
    if working:
        _show_working(working)
    if rating.legacy:
        paragraph(sentences.legacy_verdict(rating), "  ")
    fields(sentences.rating_facts(rating))
    for name, value in rating.details.items():
        if isinstance(value, str | int | float):
            field(name, value, width=20)
    fields(sentences.call_facts(rating.call))


def _show_working(working: Working) -> None:
    rows = [(w.dimension, label_text(w.score), w.arithmetic, w.meaning) for w in working.lines]
    if working.composite_text:
        rows.append(("composite", "", f"sum = {working.composite_text}", None))
    table([], rows, indent=2)
    for clause in working.clauses:
        field("holds" if clause.holds else "FAILS", clause.text, width=7)


def _show_decisions(decisions: list[Decision]) -> None:
    for decision in decisions:
        heading(f"{sentences.decision_title(decision)}: {decision.status}")
        fields(sentences.adoption_facts(decision))
        field("Decision", decision.conclusion)
        for clause in decision.clauses:
            field("holds" if clause.holds else "FAILS", sentences.rater_clause(clause))


def _show_history(steps: list[HistoryEntry]) -> None:
    width = len(str(steps[-1].position))
    indent = " " * (width + 4)
    standing = None
    for step in steps:
        paragraph(step.summary, f"  {step.position:>{width}}  ")
        paragraph(f"({sentences.how_recorded(step)})", indent)
        if step.status and (now := (step.status, step.rubric_version)) != standing:
            composite = f", composite {step.composite_text}" if step.composite_text else ""
            say(f"{indent}=> {step.status} under version {step.rubric_version}{composite}")
            standing = now
