"""Plan and answer coverage."""

from verdict_ledger.cli.render import terminal as out
from verdict_ledger.domain.research.coverage import FIT_THOUGH_SHORT
from verdict_ledger.projections.agreement.sentences import number
from verdict_ledger.projections.cards.sentences import coverage_points
from verdict_ledger.projections.reports import sentences
from verdict_ledger.projections.reports.coverage import Coverage, CoverageSummary

_UNMET = {"good_enough": "it is not good enough", "finalize": "the next action is not finalize"}


def show_coverage(found: Coverage) -> None:
    overall = f"overall coverage {found.overall_text}" if found.overall_text else "no overall score"
    standing = FIT_THOUGH_SHORT if found.fit_though_short else found.status
    out.bold(f"{found.item}: {overall}, {standing} (revision {found.revision})")
    out.field("Query", found.query)
    out.field(
        "Plan", found.plan_band and f"{found.plan_band}: {found.plan_advice or 'see the scores'}"
    )
    out.field(
        "Answer",
        found.answer_band and f"{found.answer_band}: {found.answer_advice or 'see the scores'}",
    )
    out.field(
        "Factuality", "not verified" if found.factuality_score is None else found.factuality_score
    )
    if not found.fit_though_short:
        unmet = ", and ".join(_UNMET[name] for name in found.unmet)
        out.field("Next action", found.next_action)
        out.field("In doubt", ", ".join(found.doubts))
        out.field("Stop?", "Yes" if found.stop else f"No: {unmet}")
    if found.scores:
        out.say()
        out.table([], ((name, number(score, 3)) for name, score in found.scores.items()), indent=2)
    show_points(found)
    if len(found.trend) > 1:
        out.heading(f"Over its revisions: {_trend(found)}")


def show_points(found: Coverage) -> None:
    if found.aspects:
        out.heading("Aspects")
        rows = (
            (a.coverage_status, out.short(a.aspect, 50), a.rater, out.short(a.explanation))
            for a in found.aspects
        )
        out.table([], rows, indent=2)
    for title, points in coverage_points(found):
        out.heading(title)
        for point in points:
            out.paragraph(point, "  - ")


def _trend(found: Coverage) -> str:
    return " -> ".join(step.overall_text or "-" for step in found.trend)


def show_coverage_summary(summary: CoverageSummary) -> None:
    if not summary.queries:
        out.say("There are no queries. Add some with `vledger import final_answers.json`.")
        return
    out.say(sentences.good_enough(summary))
    out.table(
        [], ((f"mean {name}", number(mean, 3)) for name, mean in summary.means.items()), indent=2
    )
    out.say()
    out.table(
        ["item", "overall, by revision", "plan", "answer", "next action", "query"],
        (
            (q.item, _trend(q), q.plan_band, q.answer_band, q.next_action, out.short(q.query, 40))
            for q in summary.queries
        ),
    )
    for query in summary.queries:
        missing = sentences.missing_points(query)
        fixes = [s.suggestion for s in query.suggestions if s.priority == "high"]
        if missing or fixes:
            out.heading(query.item)
            out.fields(missing)
            for place, fix in enumerate(fixes):
                out.field("" if place else "Fix first", f"- {fix}")
    out.hint("coverage", summary.queries[0].item, "--rubric", summary.rubric)
