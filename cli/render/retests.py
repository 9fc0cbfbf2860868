"""Retests."""

from verdict_ledger.cli.render import terminal as out
from verdict_ledger.projections.retests import sentences
from verdict_ledger.projections.retests.report import RetestView


def show_retests(retests: list[RetestView]) -> None:
    if not retests:
        out.say(sentences.NO_RETESTS)
    out.table(
        ["retest", "rubric", "rater", "state", "ratings"],
        ((r.retest, r.rubric, r.rater, sentences.state_of(r), f"{r.ratings:,}") for r in retests),
        right=(4,),
    )


def show_retest(found: RetestView) -> None:
    out.say(out.safe(f"Retest {found.retest} under rubric {found.rubric}. It decides nothing."))
    out.fields(sentences.retest_facts(found))
    if found.open:
        out.field("Items", out.some(found.items))
    out.say()
    for sentence in (sentences.conclusion(found), *sentences.cautions(found)):
        out.paragraph(sentence)
    if found.ratings:
        out.say(f"\n{sentences.AXES}")
        rows = zip(found.labels, found.table, strict=True)
        out.table(
            ["", *found.labels],
            ((label, *(f"{count:,}" for count in row)) for label, row in rows),
            right=tuple(range(1, len(found.labels) + 1)),
            indent=2,
        )
    if not found.open:
        out.hint("drift", "--rubric", found.rubric)
    elif found.kind == "human":
        out.hint("serve")
    else:
        model = found.model or "MODEL"
        out.hint("judge", "--rubric", found.rubric, "--model", model, "--trial", found.retest)
