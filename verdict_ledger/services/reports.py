"""`Ledger`'s methods that make pictures and reports."""

from contextlib import nullcontext
from os import PathLike
from pathlib import Path
from typing import Literal

from verdict_ledger.adapters.files.output.writing import Output, writing
from verdict_ledger.core.arguments import check_choice
from verdict_ledger.core.as_of import AsOf
from verdict_ledger.core.service import Service
from verdict_ledger.core.view import LedgerView
from verdict_ledger.domain.errors import InvalidInput
from verdict_ledger.domain.remedies import Option, remedy
from verdict_ledger.domain.rubrics.stages import in_order
from verdict_ledger.domain.text import listed
from verdict_ledger.projections.agreement.question import ask
from verdict_ledger.projections.cards.summary import RubricSummary, read_summary
from verdict_ledger.projections.drift.report import read_drift
from verdict_ledger.projections.judges.standing import read_judges
from verdict_ledger.projections.reports.coverage import summarise
from verdict_ledger.projections.reports.gaps import read_gaps
from verdict_ledger.projections.reports.overview import (
    Overview,
    lapsed_among,
    read_agreements,
    read_histogram,
    read_trails,
)
from verdict_ledger.projections.reports.senate import senate_view
from verdict_ledger.projections.reports.why import explain
from verdict_ledger.services.lookups import lookups_in
from verdict_ledger.services.reviews import read_stages, reviews_of, update_begins
from verdict_ledger.services.stages import at_its_last_stage
from verdict_ledger.services.write_up import read_methods

Chart = Literal["quality", "agreement", "drift", "gaps", "coverage", "flow"]
ImageType = Literal["png", "svg"]
_NOT_HTML = {"pdf", "doc", "docx", "odt", "rtf", "xlsx", "png", "svg", "jpg"}


class Reporting(Service):
    def overview(
        self, *, rubric: str | None = None, dimension: str | None = None, as_of: AsOf = None
    ) -> Overview:
        """Give the figures behind one rubric's charts and its overview page.

        Args:
            rubric: The rubric's name. The default is the only one in use, or else `evidence`.
            dimension: Only this dimension, or `verdict`, in the `trails` of kappa over time.
            as_of: A position, time or date to answer as of. The default is now.
        """
        with self._session.reading(as_of) as now:
            return _overview(now, _chosen_rubric(now, rubric), dimension)

    def plot(
        self,
        chart: Chart,
        output: Output,
        *,
        rubric: str | None = None,
        dimension: str | None = None,
        image_type: ImageType | None = None,
        since: AsOf = None,
        as_of: AsOf = None,
    ) -> str | None:
        """Draw a chart, as a PNG or SVG image.

        If there is nothing to draw, the image holds only the reason, which is also returned.

        Args:
            chart: `quality`, `agreement`, `drift`, `gaps`, `coverage`, or `flow` for a review's
                flow diagram.
            output: A path, or a binary file that is already open.
            rubric: The rubric's name. The default is the only one in use, or else `evidence`. For
                `flow`, the default is every review.
            dimension: For `drift`: only this dimension, or `verdict`.
            image_type: `png` or `svg`. The default is the path's ending, or `png` for an open file.
            since: For an updated review, the position or date from which papers are new. Only
                `flow` takes it.
            as_of: A position, time or date to answer as of. The default is now.
        """
        from verdict_ledger.adapters.rendering.charts import draw
        from verdict_ledger.adapters.rendering.flow_chart import draw_flow

        ending = _ending(output, "png")
        check_choice("chart", chart, Chart)
        check_choice("The picture's ending", image_type or ending, ImageType)
        if since is not None and chart != "flow":
            raise _not_an_update("Only the flow diagram has a form for an updated review.")
        why_empty: list[str] = []
        if chart == "flow":
            with self._session.reading(as_of) as now:
                stages = read_stages(now, rubric, update_begins(now, since))
                reviews, position = reviews_of(stages), now.position
            image = draw_flow(reviews, position, image_type or ending, why_empty.append)
        else:
            overview = self.overview(rubric=rubric, dimension=dimension, as_of=as_of)
            image = draw(chart, overview, image_type or ending, why_empty.append)
        with writing(output) as file:
            file.write(image)
        return why_empty[0] if why_empty else None

    def report(
        self,
        output: Output,
        *,
        item: str | None = None,
        rubric: str | None = None,
        since: AsOf = None,
        as_of: AsOf = None,
    ) -> None:
        """Write a self-contained HTML report on one item or on the whole ledger.

        Args:
            output: A path, or a binary file that is already open.
            item: An item's id, to explain its status as `why` does. The default is the whole
                ledger.
            rubric: Only this rubric. With `item`, it is needed only if the id exists under several
                rubrics.
            since: For an updated review, the position or date from which papers are new. It shapes
                the methods section and the flow diagram, and cannot go with `item`.
            as_of: A position, time or date to answer as of. The default is now.
        """
        from verdict_ledger.adapters.rendering.pages import render

        if (ending := _ending(output, "html")) in _NOT_HTML:
            raise InvalidInput(
                f"A report is HTML, so its name cannot end in .{ending}. For a PDF, write an "
                ".html file and print it from a browser.",
                "output",
            )
        if since is not None and item is not None:
            raise _not_an_update("A report on one item has no form for an updated review.")
        with self._session.reading(as_of) as now:
            why, overviews, methods = None, [], None
            alerts = now.alerts
            cases = senate_view(now.senate, now.governance, alerts, now.accounts).cases
            if item is None:
                summaries = [_chosen_rubric(now, rubric)] if rubric else _rubrics_in_use(now)
                overviews = [_overview(now, summary, None) for summary in summaries]
                methods = read_methods(now, self.name, rubric, since)
                ruled_cases = {ruling.case for ruling in methods.rulings}
                cases = [case for case in cases if case.case in ruled_cases]
            else:
                found = at_its_last_stage(now, item, rubric)
                why = explain(found, now.governance, now.position, now.catalogue())
            page = render(
                "report",
                lookups_in(lambda: nullcontext(now)),
                name=self.name,
                size=now.position,
                recorded_at=now.log.recorded_at(now.position),
                root=now.log.frontier().root().hex(),
                why=why,
                overviews=overviews,
                methods=methods,
                adoptions=now.governance.adoptions,
                cases=cases,
            )
        with writing(output) as file:
            file.write(page)


def _not_an_update(why: str) -> InvalidInput:
    return InvalidInput(why + remedy("Leave out ", Option("since"), "."), "since")


def _ending(output: Output, otherwise: str) -> str:
    return Path(output).suffix[1:].lower() if isinstance(output, str | PathLike) else otherwise


def _rubrics_in_use(now: LedgerView) -> list[RubricSummary]:
    used = {r.rubric: r for r in read_summary(now.store, now.governance, now.position).rubrics}
    return [used[name] for name in in_order(now.governance) if used[name].items]


def _chosen_rubric(now: LedgerView, rubric: str | None) -> RubricSummary:
    used = {summary.rubric: summary for summary in _rubrics_in_use(now)}
    if rubric is None and len(used) > 1 and "evidence" not in used:
        raise InvalidInput(
            f"Choose a rubric: {listed(list(used), 'or')}."
            + remedy("Give ", Option("rubric", "NAME"), "."),
            "rubric",
        )
    name = rubric or (next(iter(used)) if len(used) == 1 else "evidence")
    return used.get(name) or RubricSummary(name, len(now.versions(name)), 0, {}, {}, 0)


def _overview(now: LedgerView, summary: RubricSummary, dimension: str | None) -> Overview:
    name, versions = summary.rubric, now.versions(summary.rubric)
    scorer, catalogue = versions[-1], now.catalogue()
    drift = read_drift(now.store, now.governance, now.senate, now.alerts, name)
    if dimension:
        ask(scorer, dimension)
    excluded = now.tracer.excluded_sources(name) if catalogue else ()
    gaps = read_gaps(now.store, scorer, catalogue, excluded) if catalogue else None
    # The catalogue belongs to the whole ledger. Show no gaps for a rubric whose items name none of
    # its requirements.
    unrelated = gaps and gaps.unassigned == summary.items and scorer.rubric.reply != "evidence"
    answers = scorer.rules.grades_answers
    judges = []
    if any(standing.lapse for standing in now.certificates):
        judges = read_judges(now.store, now.certificates, now.governance, name, listing=False)
    return Overview(
        rubric=name,
        as_of=now.position,
        summary=summary,
        kappa_floor=scorer.policy.kappa_floor,
        quality=read_histogram(now.store, scorer),
        gaps=None if unrelated else gaps,
        coverage=summarise(scorer, now.items(now.item_streams(name))) if answers else None,
        agreement=read_agreements(now.store, versions),
        drift=drift,
        trails=read_trails(now.store, drift, dimension),
        lapsed=lapsed_among(judges),
    )
