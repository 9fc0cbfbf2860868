"""One score card."""

from verdict_ledger.cli.render.terminal import (
    field,
    heading,
    hint,
    number,
    paragraph,
    safe,
    say,
    status_text,
    table,
)
from verdict_ledger.domain.rubrics.model import label_text
from verdict_ledger.projections.cards.card import Card, CardRating
from verdict_ledger.services.items import Recorded


def headline(card: Card) -> str:
    composite = f", composite {card.composite_text}" if card.composite_text else ""
    revision = f", revision {card.revision}" if card.revision > 1 else ""
    if card.needs_rerating:
        revision += f", needs re-rating for version {card.needs_rerating}"
    return (
        f"{safe(card.item)}: {status_text(card.status)}{composite} "
        f"(rubric {card.rubric}, version {card.rubric_version}{revision})"
    )


def show_content(card: Card) -> None:
    field("Query", card.query)
    for index, aspect in enumerate(card.plan or ()):
        field("" if index else "Plan", f"{index + 1}. {aspect.get('aspect')}")
    field("Answer" if card.query else "Claim", card.text)
    field("Evidence", card.evidence)
    field("Requirement", card.requirement)
    about = [card.source, card.details.get("title"), card.details.get("year")]
    field("Source", ", ".join(str(part) for part in about if part))


def show_card(card: Card) -> None:
    say(headline(card))
    show_content(card)
    if card.ratings:
        say()
        _show_ratings(card.ratings)
    for failure in card.failures:
        paragraph(f"{failure.rater} gave no rating ({failure.failure}): {failure.detail}", "  ")
    if card.flags:
        heading("Flags")
    for flag in card.flags:
        state = "open" if flag.open else f"closed at position {flag.closed_at}"
        paragraph(f"{flag.reason} ({state}): {flag.note}", "  ")
    if final := card.reconciliation:
        heading(f"Reconciled by {final.by}")
        paragraph(final.reason, "  ")
    hint("why", card.item, "--rubric", card.rubric)


def _show_ratings(ratings: list[CardRating]) -> None:
    dimensions = {name: None for rating in ratings for name in rating.scores}
    rows = [["kind", *(r.kind + (", legacy" if r.legacy else "") for r in ratings)]]
    rows += [[name, *(label_text(r.scores.get(name, "-")) for r in ratings)] for name in dimensions]
    if any(rating.composite is not None for rating in ratings):
        rows.append(["composite", *(rating.composite_text or "-" for rating in ratings)])
    if any(rating.stated_composite is not None for rating in ratings):
        rows.append(["stated composite", *(number(r.stated_composite) for r in ratings)])
    if any(rating.verdict or rating.missing for rating in ratings):
        rows.append(["verdict", *(rating.verdict or "incomplete" for rating in ratings)])
    table(["", *(rating.rater for rating in ratings)], rows, indent=2)
    if any(rating.legacy and rating.scores for rating in ratings):
        say("  Legacy scores are imputed, and their composite is fixed.")


def show_recorded(result: Recorded, repeat: str = "") -> None:
    card = result.card
    say(
        f"Recorded at position {result.position}."
        if result.recorded
        else f"{repeat}; nothing new was recorded."
    )
    say(headline(card))
    for rating in card.ratings:
        if rating.missing:
            paragraph(f"{rating.rater} has no verdict without {', '.join(rating.missing)}.", "  ")
    for flag in card.flags:
        if flag.open:
            paragraph(f"Open flag {flag.reason}: {flag.note}", "  ")
    hint("why", card.item, "--rubric", card.rubric)
