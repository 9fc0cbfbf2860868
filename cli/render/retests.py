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


def show_retest(retest: RetestView) -> None:
    out.say(out.safe(f"Retest {retest.retest} under rubric {retest.rubric}. It decides nothing."))
    out.fields(sentences.retest_facts(retest))
    if retest.open:
        out.field("Items", out.some(retest.items))
    out.say()
    for sentence in (sentences.conclusion(retest), *sentences.cautions(retest)):
        out.paragraph(sentence)
    if retest.ratings:
        out.say(f"\n{sentences.AXES}")
        rows = zip(retest.labels, retest.table, strict=True)
        out.table(
            ["", *retest.labels],
            ((label, *(f"{count:,}" for count in row)) for label, row in rows),
            right=tuple(range(1, len(retest.labels) + 1)),
            indent=2,
        )
    if not retest.open:
        out.hint("drift", "--rubric", retest.rubric)
    elif retest.kind == "human":
        out.hint("serve")
    else:
        model = retest.model or "MODEL"
        out.hint("judge", "--rubric", retest.rubric, "--model", model, "--trial", retest.retest)
