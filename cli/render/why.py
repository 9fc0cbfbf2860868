"""Printing the answer to `vledger why`."""

from verdict_ledger.cli.render import terminal as out
from verdict_ledger.cli.render.cards import headline, show_content, show_flags, show_ratings
from verdict_ledger.cli.render.coverage import show_points
from verdict_ledger.cli.render.documents import show_passages
from verdict_ledger.cli.render.judging import show_exchanges
from verdict_ledger.domain.rubrics.model import label_text
from verdict_ledger.domain.text import counted
from verdict_ledger.projections.cards import sentences
from verdict_ledger.projections.cards.card import CardRating
from verdict_ledger.projections.phrases import with_model
from verdict_ledger.projections.reports.why import Decision, HistoryEntry, Why, Working


def show_why(why: Why, *, prompts: bool = False) -> None:
    card = why.card
    out.say(headline(card))
    out.paragraph(why.conclusion)
    for note in why.redone:
        out.paragraph(note.text)
    if why.stages:
        out.heading("Stages")
        for stage in why.stages:
            out.field(stage.rubric, stage.conclusion)
        for stage in [stage for stage in why.stages if stage.rubric != card.rubric]:
            out.hint("why", card.item, "--rubric", stage.rubric)
    if card.text or card.query or card.messages:
        out.heading("What was rated")
        show_content(card, why.requirement_text)
        show_passages(why.quotation)
    out.fields(
        (
            "Full text",
            f"{document.file}, {counted(document.pages, 'page')}" + ", erased" * document.erased,
        )
        for document in why.documents
    )
    if paper := why.paper:
        out.heading(f"Its paper, {paper.item}: {paper.status} at {paper.rubric}")
        out.indented(paper.title, paper.conclusion)
        out.hint("why", paper.item, "--rubric", paper.rubric)
    if why.coverage:
        out.heading("Coverage")
        out.fields(sentences.coverage_facts(why.coverage))
        show_points(why.coverage)
    if len(card.ratings) > 1:
        out.heading("Side by side")
        show_ratings(card.ratings)
    workings = {(w.rater, w.reconciliation): w for w in why.workings}
    for rating in card.ratings:
        _show_rating(rating, workings.get((rating.rater, False)))
        out.fields(sentences.trust_facts(rating, why))
    for failure in card.failures:
        out.heading(f"{with_model(failure.rater, failure.model)}, position {failure.position}")
        out.indented(sentences.failure(failure))
        out.fields(sentences.call_facts(failure.call))
    show_flags(card)
    if final := card.reconciliation:
        out.heading(f"{sentences.reconciled_by(final)}, position {final.position}")
        out.field("Verdict", final.verdict)
        out.field("Reason", final.reason)
        if working := workings.get((final.by, True)):
            _show_working(working)
    if why.composite_basis:
        out.say()
        out.paragraph(why.composite_basis)
    if len(why.decisions) > 1:
        _show_decisions(why.decisions)
    out.heading(f"History up to position {why.as_of}")
    _show_history(why.events)
    exchanges = ((e, (e.data.get("provenance") or {}).get("exchanges", ())) for e in why.events)
    calls = [step for step, sent in exchanges if any(x["messages"] or x["reply"] for x in sent)]
    if prompts:
        for step in calls:
            show_exchanges(step)
    elif calls:
        out.hint("why", card.item, "--rubric", card.rubric, "--prompts")


def _show_rating(rating: CardRating, working: Working | None) -> None:
    who = sentences.rater_kind(rating)
    positions = ", ".join(map(str, rating.positions))
    out.heading(f"{rating.rater} ({who}), position {positions}: {rating.verdict or 'no verdict'}")
    if working:
        _show_working(working)
    if rating.legacy:
        out.indented(sentences.legacy_verdict(rating))
    out.fields(sentences.rating_facts(rating))
    for name, value in rating.details.items():
        if isinstance(value, str | int | float):
            out.field(name, value, width=20)
    out.fields(sentences.call_facts(rating.call))


def _show_working(working: Working) -> None:
    rows = [(w.dimension, label_text(w.score), w.arithmetic, w.meaning) for w in working.lines]
    if working.composite_text:
        rows.append(("composite", "", f"sum = {working.composite_text}", None))
    out.table([], rows, indent=2)
    for clause in working.clauses:
        out.field("holds" if clause.holds else "FAILS", clause.text, width=7)


def _show_decisions(decisions: list[Decision]) -> None:
    for decision in decisions:
        out.heading(f"{sentences.decision_title(decision)}: {decision.status}")
        out.fields(sentences.adoption_facts(decision))
        out.field("Decision", decision.conclusion)
        for clause in decision.clauses:
            out.field("holds" if clause.holds else "FAILS", sentences.rater_clause(clause))


def _show_history(steps: list[HistoryEntry]) -> None:
    width = len(str(steps[-1].position))
    indent = " " * (width + 4)
    standing = None
    for step in steps:
        out.paragraph(step.summary, f"  {step.position:>{width}}  ")
        out.paragraph(f"({sentences.how_recorded(step)})", indent)
        if step.status and (now := (step.status, step.rubric_version)) != standing:
            composite = f", composite {step.composite_text}" if step.composite_text else ""
            under = f" under version {step.rubric_version}" if step.rubric_version else ""
            out.say(f"{indent}=> {step.status}{under}{composite}")
            standing = now
