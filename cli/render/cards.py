"""Printing one item's card."""

import click

from verdict_ledger.cli.render import terminal as out
from verdict_ledger.domain.items.conversations import Messages
from verdict_ledger.domain.rubrics.model import label_text
from verdict_ledger.projections.agreement.sentences import number
from verdict_ledger.projections.cards import sentences
from verdict_ledger.projections.cards.card import Card, CardFlag, CardRating
from verdict_ledger.projections.documents.sentences import PAPER_EXCLUDED, result_text
from verdict_ledger.services.items import Recorded

_COLOURS = {"approved": "green", "rejected": "red", "disputed": "yellow"}


def headline(card: Card) -> str:
    composite = sentences.composite(card)
    versions = sentences.version_line(card)
    tags = f"\nTags: {out.safe(sentences.tags_text(card.tags))}" if card.tags else ""
    status = click.style(card.status, fg=_COLOURS.get(card.status), bold=True)
    line = f"{out.safe(card.item)}: {status}{composite} ({out.safe(versions)}){tags}"
    excluded = PAPER_EXCLUDED if card.paper_excluded else None
    return "\n".join(filter(None, [line, sentences.changes_since_rating(card), excluded]))


def show_content(card: Card, requirement_text: str | None = None) -> None:
    if card.paper:
        out.fields(sentences.paper_facts(card.paper))
        return
    out.field("Query", card.query)
    for index, aspect in enumerate(card.plan or ()):
        out.field("" if index else "Plan", f"{index + 1}. {aspect.get('aspect')}")
    show_conversation(card.messages or [], "  ")
    out.field(card.text_kind.capitalize(), card.text)
    out.field("Evidence", card.evidence)
    out.field("Requirement", ": ".join(filter(None, [card.requirement, requirement_text])) or None)
    out.field("Source", sentences.source(card))
    if card.evidence and card.source:
        found = card.quotation
        out.field("Quotation", f"{found.result}. {result_text(found)}.")


def show_conversation(messages: Messages, indent: str = "") -> None:
    """Indent a turn's words further than its heading, so that they cannot pass for another turn."""
    for heading, words, _ in sentences.conversation(messages):
        out.say(out.safe(f"{indent}[{heading}]"))
        out.say("\n".join(f"{indent}  {out.safe(line)}" for line in words.split("\n")))


def show_flags(card: Card) -> None:
    if card.flags:
        out.heading("Flags")
    for flag in card.flags:
        out.indented(f"{flag.reason}, {sentences.flag_history(flag)}")
        _show_remarks(flag)


def _show_remarks(flag: CardFlag) -> None:
    for remark in flag.remarks:
        out.paragraph(sentences.remark(remark), "    ")


def show_card(card: Card) -> None:
    out.say(headline(card))
    show_content(card)
    if card.ratings:
        out.say()
        show_ratings(card.ratings)
    out.indented(*map(sentences.failure, card.failures))
    show_flags(card)
    if final := card.reconciliation:
        out.heading(sentences.reconciled_by(final))
        out.indented(final.reason)
    _show_contradiction(card)
    out.hint("why", card.item, "--rubric", card.rubric)


def _show_contradiction(card: Card) -> None:
    if card.reconciliation and card.reconciliation.contradicted:
        out.indented(sentences.contradiction(card.reconciliation))


def show_ratings(ratings: list[CardRating]) -> None:
    dimensions = {name: None for rating in ratings for name in rating.scores}
    rows = [["kind", *(r.kind + (", legacy" if r.legacy else "") for r in ratings)]]
    rows += [[name, *(label_text(r.scores.get(name, "-")) for r in ratings)] for name in dimensions]
    if any(rating.composite is not None for rating in ratings):
        rows.append(["composite", *(rating.composite_text or "-" for rating in ratings)])
    if any(rating.stated_composite is not None for rating in ratings):
        rows.append(["stated composite", *(number(r.stated_composite) for r in ratings)])
    if any(rating.verdict or rating.missing for rating in ratings):
        rows.append(["verdict", *(rating.verdict or "incomplete" for rating in ratings)])
    out.table(["", *(rating.rater for rating in ratings)], rows, indent=2)
    if any(rating.legacy and rating.scores for rating in ratings):
        out.say("  Legacy scores are imputed, and their composite is fixed.")


def show_recorded(result: Recorded, repeat: str = "") -> None:
    card = result.card
    out.say(
        f"Recorded at position {result.position}."
        if result.recorded
        else f"{repeat}; nothing new was recorded."
    )
    out.say(headline(card))
    for rating in card.ratings:
        if rating.missing:
            out.indented(f"{rating.rater} has no verdict without {', '.join(rating.missing)}.")
    _show_contradiction(card)
    for flag in card.flags:
        if flag.open:
            out.indented(sentences.open_flag(card, flag))
            _show_remarks(flag)
    out.hint("why", card.item, "--rubric", card.rubric)
