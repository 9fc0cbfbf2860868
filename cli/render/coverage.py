"""Printing how well plans and answers cover their queries."""

from verdict_ledger.cli.render import terminal as out
from verdict_ledger.domain.research.coverage import FIT_THOUGH_SHORT
from verdict_ledger.projections.agreement.sentences import number
from verdict_ledger.projections.cards.sentences import coverage_points
from verdict_ledger.projections.reports import sentences
from verdict_ledger.projections.reports.coverage import Coverage, CoverageSummary

_UNMET = {"good_enough": "it is not good enough", "finalize": "the next action is not finalize"}


def show_coverage(coverage: Coverage) -> None:
    overall = (
        f"overall coverage {coverage.overall_text}" if coverage.overall_text else "no overall score"
    )
    standing = FIT_THOUGH_SHORT if coverage.fit_though_short else coverage.status
    out.bold(f"{coverage.item}: {overall}, {standing} (revision {coverage.revision})")
    out.field("Query", coverage.query)
    out.field(
        "Plan",
        coverage.plan_band and f"{coverage.plan_band}: {coverage.plan_advice or 'see the scores'}",
    )
    out.field(
        "Answer",
        coverage.answer_band
        and f"{coverage.answer_band}: {coverage.answer_advice or 'see the scores'}",
    )
    out.field(
        "Factuality",
        "not verified" if coverage.factuality_score is None else coverage.factuality_score,
    )
    if not coverage.fit_though_short:
        unmet = ", and ".join(_UNMET[name] for name in coverage.unmet)
        out.field("Next action", coverage.next_action)
        out.field("In doubt", ", ".join(coverage.doubts))
        out.field("Stop?", "Yes" if coverage.stop else f"No: {unmet}")
    if coverage.scores:
        out.say()
        out.table(
            [], ((name, number(score, 3)) for name, score in coverage.scores.items()), indent=2
        )
    show_points(coverage)
    if len(coverage.trend) > 1:
        out.heading(f"Over its revisions: {_trend(coverage)}")


def show_points(coverage: Coverage) -> None:
    if coverage.aspects:
        out.heading("Aspects")
        rows = (
            (a.coverage_status, out.short(a.aspect, 50), a.rater, out.short(a.explanation))
            for a in coverage.aspects
        )
        out.table([], rows, indent=2)
    for title, points in coverage_points(coverage):
        out.heading(title)
        for point in points:
            out.paragraph(point, "  - ")


def _trend(coverage: Coverage) -> str:
    return " -> ".join(step.overall_text or "-" for step in coverage.trend)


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
