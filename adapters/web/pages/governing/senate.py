"""The Senate's pages."""

from typing import Any

from fastapi import Response

from verdict_ledger.adapters.rendering.case_chart import bars_of
from verdict_ledger.adapters.web.api.bodies import PAGE, Offset
from verdict_ledger.adapters.web.jobs import JOBS
from verdict_ledger.adapters.web.pages.forms import Form, errors_beside, reason_in, whole_number
from verdict_ledger.adapters.web.pages.governing.case_steps import awaited_from, next_step
from verdict_ledger.adapters.web.replies import Browsing
from verdict_ledger.adapters.web.submissions import router
from verdict_ledger.domain.drift.alerts import Alert
from verdict_ledger.domain.drift.findings import findings
from verdict_ledger.domain.errors import Conflict, InvalidInput, NotFound, Refused
from verdict_ledger.domain.handles import spelling_among
from verdict_ledger.domain.rubrics.model import Rubric
from verdict_ledger.domain.rubrics.parsing import format_rubric
from verdict_ledger.domain.senate.motions import MOTIONS
from verdict_ledger.domain.text import counted, listed
from verdict_ledger.projections.drift.blinded import as_raised
from verdict_ledger.projections.drift.plain_words import case_in_words, in_words
from verdict_ledger.projections.drift.report import blind_spots
from verdict_ledger.projections.replay.proposed import differ, trial_of
from verdict_ledger.projections.replay.sentences import new_words
from verdict_ledger.projections.reports.case_brief import brief_of, proposal
from verdict_ledger.projections.reports.redo import redone_groups
from verdict_ledger.services.case_items import lapse_causes

# An amendment is proposed from its replay, not from the form on the case's page.
_FORM_MOTIONS = {kind: effect for kind, effect in MOTIONS.items() if kind != "amend"}
# The field of the form that names the rater, for each motion that is about one.
_NAME_FIELDS = {"redo": "redone", "suspend": "rater", "reinstate": "suspended"}


@router.get("/senate", "see the Senate")
def senate_page(visitor: Browsing) -> Response:
    ledger = visitor.ledger
    senate, drift, users = ledger.senate(), ledger.drift(), ledger.users()
    alerts = [as_raised(alert) for alert in drift.alerts] if visitor.totals_hidden else drift.alerts
    rubrics = _rubrics_of(visitor, alerts)
    alerts = [in_words(alert, rubrics) for alert in alerts]
    names = [user.name for user in users]
    awaited = awaited_from(visitor, senate)
    return visitor.page(
        "senate",
        senate=senate,
        cases=[(case, brief_of(visitor.blinded(case), {})) for case in reversed(senate.cases)],
        proposal=proposal,
        to_vote=[case for case, act in awaited.items() if act == "vote"],
        to_propose=[case for case, act in awaited.items() if act == "motion"],
        lapses_heard=[lapse.judge for c in senate.cases if c.open for lapse in c.lapses],
        choices=ledger.senate_choices(),
        findings=list(findings(alerts).values()),
        heard_in={alert.id: c.case for c in senate.cases if c.open for alert in c.alerts},
        closed=[alert for alert in alerts if not alert.open],
        unwatched=[] if visitor.totals_hidden else blind_spots(drift),
        without_account=[name for name in senate.members if not spelling_among(name, names)],
        candidates=[user.name for user in users if not (user.seated or user.revoked)],
    )


def _rubrics_of(visitor: Browsing, alerts: list[Alert]) -> dict[str, Rubric]:
    return {name: visitor.ledger.rubric(name).definition for name in {a.rubric for a in alerts}}


@router.post("/senate/open", "open a case")
def open_case(visitor: Browsing, form: Form) -> Response:
    ledger, alerts = visitor.ledger, form.get("alert", "").split()
    if form.get("action") == "acknowledge":
        visitor.must_do(JOBS["acknowledge alerts"])
        reason = reason_in(form, "Say what was done about it, for whoever audits this later.")
        closed = ledger.acknowledge(*alerts, reason=reason)
        return visitor.done(f"You closed {counted(len(closed), 'alert')}.", "/senate")
    about, lapse = form.get("case", "").split() or alerts, form.get("lapse") or None
    question = not (about or lapse)
    reason = reason_in(
        form, "Write the question that the Senate is to consider." if question else None
    )
    for other in ledger.senate().cases if question else []:
        if other.open and other.reason == reason:
            raise InvalidInput(f"This is already before the Senate, in {other.case}.", "reason")
    case = ledger.open_case(*about, reason=reason or None, lapse=lapse)
    return visitor.done("The case is open.", "/case", case=case.case)


@router.post("/senate/seats", "seat members")
def seats(visitor: Browsing, form: Form) -> Response:
    ledger, member = visitor.ledger, form.get("member", "")
    if form.get("action") == "unseat":
        lapsing = form.get("lapsing", "").split() if "sure" in form else []
        with errors_beside("sure", Conflict):
            cases = ledger.unseat(member, lapsing=lapsing).cases
        lapsed = [c.case for c in cases if c.case in lapsing and not (c.open or c.ruling)]
        notice = f"{member} is unseated" + f", and {listed(lapsed)} lapsed" * bool(lapsed)
        return visitor.done(f"{notice}.", "/senate")
    if member not in [user.name for user in ledger.users() if not user.revoked]:
        raise InvalidInput("Choose one of the people who can sign in.", "member")
    ledger.seat(member)
    return visitor.done(f"{member} is seated, and votes in cases opened from now on.", "/senate")


@router.get("/case", "see the Senate")
def case_page(visitor: Browsing, case: str) -> Response:
    ledger = visitor.ledger
    dossier, files, words = ledger.dossier(case), {}, {}
    for motion in dossier.motions:
        if motion.rubric and motion.replay:
            files[motion.position] = format_rubric(motion.rubric)
            before = ledger.rubric(motion.rubric.name, version=motion.replay["version"])
            words[motion.position] = new_words(before.definition, motion.rubric)
    shown = case_in_words(visitor.blinded(dossier), _rubrics_of(visitor, dossier.alerts))
    choices = ledger.case_choices(case)
    causes = lapse_causes(ledger, case) if shown.lapses else {}
    brief = brief_of(shown, causes, blind=visitor.totals_hidden)
    return visitor.page(
        "case",
        case=shown,
        choices=choices,
        brief=brief,
        step=next_step(shown, choices, visitor),
        bars=bars_of(brief.lead) if brief.lead and not visitor.totals_hidden else [],
        kinds=[(kind, kind.capitalize(), effect) for kind, effect in _FORM_MOTIONS.items()],
        files=files,
        new_words=words,
        differ=differ,
        redone_groups=redone_groups,
    )


@router.get("/case/flips", "see a motion's flips")
def flips_page(
    visitor: Browsing, case: str, motion: int, now: bool = False, offset: Offset = 0
) -> Response:
    """What an amendment would have flipped when it was proposed or, with `now`, today."""
    ledger = visitor.ledger
    views = [c for c in ledger.senate().cases if c.case == case]
    found = next((m for c in views for m in c.motions if m.position == motion), None)
    if not (found and found.rubric and found.replay):
        raise NotFound("There is no such motion to amend.")
    if now and found.result:
        raise Refused(f"This motion is no longer pending: it {found.result}.")
    flips, as_of = found.replay["flips"], found.replay["as_of"]
    total = found.replay["totals"]["flips"]
    if now:
        replay = ledger.replay(found.rubric, trial=trial_of(found.replay))
        flips, as_of, total = replay.flips, replay.as_of, len(replay.flips)
    elif len(flips) < min(total, offset + PAGE):
        flips = ledger.flips(case, motion=motion)
    return visitor.page(
        "flips",
        address={"case": case, "motion": motion, "now": now or None},
        motion=found,
        flips=flips[offset : offset + PAGE],
        total=total,
        as_of=as_of,
        offset=offset,
        size=PAGE,
    )


@router.post("/case/propose", "propose and vote")
def propose(visitor: Browsing, form: Form, case: str) -> Response:
    motion: Any = form.get("motion")
    if motion not in _FORM_MOTIONS:
        raise InvalidInput("Choose a motion.", "motion")
    # Without its script, the page shows every motion's fields.
    for kind, other in _NAME_FIELDS.items():
        if kind != motion and form.get(other):
            raise InvalidInput(f"Only a motion to {kind} takes this name. Clear it.", other)
    field = _NAME_FIELDS.get(motion)
    rater = form.get(field, "").strip() if field else None
    if field and motion != "reinstate":
        # An empty field means the rater whom the page named. The evidence may name another by now.
        rater = rater or form.get("named")
    if field and not rater:
        whom = "whose work" if motion == "redo" else "whom"
        raise InvalidInput(f"Choose {whom} to {motion}.", field)
    visitor.ledger.propose(case, motion, reason=reason_in(form) or None, rater=rater)
    return visitor.done("Your motion is before the Senate.", "/case", case=case)


@router.post("/case/vote", "propose and vote")
def vote(visitor: Browsing, form: Form, case: str) -> Response:
    if form.get("vote") not in ("yes", "no"):
        raise InvalidInput("Choose yes or no.", "vote")
    voted = visitor.ledger.vote(
        case,
        form["vote"] == "yes",
        reason=reason_in(form) or None,
        motion=whole_number(form, "motion"),
        evidence_id=form.get("evidence_id"),
    )
    result = voted.motions[-1].result
    notice = f"You voted {form['vote']}" + f", and the motion {result}" * bool(result)
    return visitor.done(f"{notice}.", "/case", case=case)
