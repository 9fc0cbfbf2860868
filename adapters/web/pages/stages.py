"""The Progress page: stages and rounds, with what is left."""

from typing import Any

from fastapi import Response

from verdict_ledger.adapters.web.api.bodies import Offset
from verdict_ledger.adapters.web.pages import round_form
from verdict_ledger.adapters.web.pages.choosing import listing
from verdict_ledger.adapters.web.pages.forms import Form
from verdict_ledger.adapters.web.pages.rubric_names import deciding_rubrics
from verdict_ledger.adapters.web.replies import Browsing
from verdict_ledger.adapters.web.submissions import router
from verdict_ledger.adapters.web.visitor import Visitor
from verdict_ledger.domain.drift.observations import monitored
from verdict_ledger.domain.rubrics.scoring import scorer_of
from verdict_ledger.domain.rubrics.vocabulary import item_word
from verdict_ledger.domain.text import counted, listed
from verdict_ledger.projections.agreement.question import reported
from verdict_ledger.projections.agreement.report import Agreement
from verdict_ledger.projections.judges.sentences import TOO_LITTLE
from verdict_ledger.projections.rounds import sentences
from verdict_ledger.projections.rounds.report import Round, state_of
from verdict_ledger.services.stages import advanced_text

_TEMPLATE_VALUES: dict[str, Any] = {
    "sentences": sentences,
    "kinds": round_form.KINDS,
    "state_of": state_of,
    "too_little": TOO_LITTLE,
}


@router.get("/stages", "see the stages")
def stages(visitor: Browsing) -> Response:
    ledger = visitor.ledger
    if visitor.totals_hidden and visitor.may("administer"):
        return _while_blind(visitor)
    visitor.must_see_totals()
    return visitor.page(
        "stages",
        progress=ledger.progress(),
        rounds=ledger.rounds(),
        deciding=deciding_rubrics(visitor),
        **_TEMPLATE_VALUES,
    )


def _while_blind(visitor: Browsing) -> Response:
    """The page for a blind lead. It shows a pilot's agreement once they have rated all of it."""
    pilots = [
        (found, _agreement_in(visitor, found) if has_rated_all(visitor, found) else None)
        for found in visitor.ledger.rounds()
        if found.pilot
    ]
    workloads = visitor.ledger.workload()
    return visitor.page(
        "stages_blind", workloads=workloads, pilots=pilots[::-1], **_TEMPLATE_VALUES
    )


def has_rated_all(visitor: Visitor, found: Round) -> bool:
    return all(visitor.can_see(item, found.rubric) for item in found.remaining)


def _agreement_in(visitor: Browsing, found: Round) -> list[Agreement]:
    """A round's agreement: the figure that the methods section gives, then each dimension's."""
    scorer = scorer_of(visitor.ledger.rubric(found.rubric).definition)
    dimensions = [*reported(scorer), *(monitored(scorer) if len(scorer.scales) > 1 else ())]
    return [
        visitor.ledger.agreement(found.rubric, dimension=dimension, round=found.round)
        for dimension in dict.fromkeys(dimensions)
    ]


@router.post("/stages/advance", "advance")
def advance(visitor: Browsing, form: Form, rubric: str) -> Response:
    done = visitor.advance(rubric)
    return visitor.done(advanced_text(done, visitor.ledger.rubric(done.follows).definition), "/")


@router.get("/stages/open", "run a pilot")
def new_round(
    visitor: Browsing, rubric: str, kind: round_form.RoundKind = "pilot", where: str = ""
) -> Response:
    round_form.check_may_open(visitor, kind, where)
    offered = round_form.form_choices(visitor, rubric, kind, where)
    return visitor.page(
        "round_form", rubric=rubric, kind=kind, kinds=round_form.KINDS, offered=offered
    )


@router.post("/stages/open", "run a pilot")
def open_round(
    visitor: Browsing, form: Form, rubric: str, kind: round_form.RoundKind = "pilot"
) -> Response:
    round_form.check_may_open(visitor, kind, form.get("where", ""))
    found = round_form.open_round(visitor, rubric, kind, form)
    items = counted(len(found.items), item_word(visitor.ledger.rubric(rubric).definition))
    if kind != "pilot":
        return visitor.done(f"The round is open, with {items}.", "/stages/round", name=found.round)
    who = listed(found.raters) or "Two people"
    notice = f"The pilot is open. {who} will each rate all of its {items}, before any others."
    if visitor.totals_hidden:
        return visitor.done(notice, "/")
    return visitor.done(notice, "/stages/round", name=found.round)


@router.get("/stages/round", "see progress")
def show_round(visitor: Browsing, name: str, offset: Offset = 0) -> Response:
    ledger = visitor.ledger
    found = ledger.round(name)
    return visitor.page(
        "round",
        round=found,
        agreement=_agreement_in(visitor, found),
        judges=round_form.judges_of(visitor, found.rubric) if found.random else [],
        listing=listing(visitor, found.rubric, found.items, offset),
        **_TEMPLATE_VALUES,
    )


@router.post("/stages/close", "run a pilot")
def close_round(visitor: Browsing, form: Form, name: str = "") -> Response:
    if visitor.totals_hidden:
        if not any(each.pilot and each.round == name for each in visitor.ledger.rounds()):
            visitor.must_see_totals()
        return visitor.done(f"“{visitor.ledger.close_round(name).round}” is closed.", "/")
    found = visitor.ledger.close_round(name)
    return visitor.done(f"The round is {state_of(found)}.", "/stages/round", name=found.round)
