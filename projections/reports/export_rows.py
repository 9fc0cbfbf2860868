"""Items as rows of a table, for export."""

from collections.abc import Collection, Iterable, Iterator
from typing import Any

from verdict_ledger.domain.documents.checking import source_of
from verdict_ledger.domain.items.aspects import rated_aspects
from verdict_ledger.domain.items.events import Rating
from verdict_ledger.domain.items.standing_scores import standing_scores
from verdict_ledger.domain.items.state import Item, Rater, Revision
from verdict_ledger.domain.items.tags import TAG_COLUMN
from verdict_ledger.domain.record import Record
from verdict_ledger.domain.rubrics.scoring import Scorer
from verdict_ledger.projections.cards.card import call_of, card_of

Row = dict[str, Any]
CONTENT = ("text", "evidence", "requirement", "source", "query", "plan", "messages")
REASON_COLUMN = "reason:"
# A status for each aspect in the plan's order, between commas, and blank where none was given.
ASPECT_COLUMN = "aspect_statuses"
_CALL = ("prompt_id", "prompt_tokens", "completion_tokens")
# Columns that are worked out from the others, or that describe a judge's call. An import ignores
# all but `prompt_id`.
DERIVED = ("verdict", "composite", "revision", "rubric_version", *_CALL, "superseded", "round")


def columns(
    format: str, scorers: list[Scorer], tags: Iterable[str], *, traced: bool = False
) -> list[str]:
    """The headings for the format `ratings` or `cards`.

    A dimension that is named like one of the fixed columns takes its place. `traced` adds the
    columns about a claim's paper, for a ledger that has documents or excluded papers.
    """
    dimensions = [name for scorer in scorers for name in scorer.scales]
    if format == "ratings":
        names = ["item", "rater", "kind", *dimensions, "stated_verdict", "rated_at", "model", "run"]
        names += ["note", *CONTENT, "rubric", "ledger_position", *DERIVED]
        names += [REASON_COLUMN + name for name in dimensions]
        names += [ASPECT_COLUMN] * any(scorer.rules.grades_answers for scorer in scorers)
    else:
        names = ["item", "status", "composite", *dimensions, "ratings", "raters", "open_flags"]
        names += ["reconciled_by", "reconciled_because", *CONTENT]
        names += ["rubric", "rubric_version", "revision"]
        names += ["quotation", "quotation_page", "paper_excluded"] * traced
    return list(dict.fromkeys(names + [TAG_COLUMN + name for name in sorted(tags)]))


def _item_cells(item: Item, revision: Revision) -> Row:
    content = {name: getattr(revision.content, name, None) for name in CONTENT}
    tags = {TAG_COLUMN + name: value for name, value in revision.tags.items()}
    return {"item": item.id, "rubric": item.rubric} | content | tags


def rating_rows(item: Item) -> Iterator[Row]:
    """A row for each unretracted rating, even if superseded, and for each unrated revision."""
    position, dimensions = 0, {name: None for scorer in item.versions for name in scorer.scales}
    for revision in item.revisions:
        records = [
            r for rater in revision.raters.values() for r in (rater.legacy, *rater.ratings) if r
        ]
        about = _item_cells(item, revision) | dimensions
        raters = revision.raters.values() if revision is item.latest else ()
        current = {
            position for rater in raters for position in _positions_in_force(revision, rater)
        }
        if not records and (revision.content or revision.tags):
            position = max(
                position,
                next(r.position for r in item.records if r.event.revision == revision.number),
            )
            yield about | {"ledger_position": position}
        for record in sorted(records, key=lambda record: record.position):
            # A late rating of an earlier revision must still come before the next revision.
            event, position = record.event, max(position, record.position)
            cells = {
                "rater": event.rater,
                "kind": revision.raters[event.rater].kind,
                "stated_verdict": getattr(event, "stated_verdict", getattr(event, "verdict", None)),
                "rated_at": record.occurred_at,
                "ledger_position": position,
            } | {name: getattr(event, name, None) for name in ("model", "run", "note")}
            cells |= _derived_cells(revision, record, record.position not in current)
            yield cells | about | getattr(event, "scores", {})


def _positions_in_force(revision: Revision, rater: Rater) -> set[int]:
    """The positions of the ratings that hold any of the rater's latest scores."""
    if rater.legacy:
        return {rater.legacy.position}
    latest = {name: r.position for r in rater.in_effect for name in r.event.scores}
    # A reason to exclude stops counting if the rater then includes the item.
    unasked = revision.scorer.unasked(rater.current.scores)
    return {position for name, position in latest.items() if name not in unasked}


def _derived_cells(revision: Revision, record: Record[Any], superseded: bool) -> Row:
    """The verdict and composite are of this rating's scores alone, under the version in force."""
    event = record.event
    row = {
        "revision": revision.number,
        "rubric_version": event.rubric_version,
        "superseded": superseded,
    }
    if not isinstance(event, Rating):
        return row | {"verdict": event.verdict}
    assessment = revision.assess(event.scores, event.rubric_version, revision.scorer)
    composite = (
        None if assessment.composite is None else float(revision.scorer.show(assessment.composite))
    )
    row |= {"verdict": assessment.verdict, "composite": composite, "round": event.round}
    if call := call_of(getattr(event, "provenance", None)):
        row |= {name: getattr(call, name) for name in _CALL}
    if statuses := rated_aspects(event, revision.scorer, content := revision.content):
        places = range(len(content.plan or ()) if content else 0)
        row[ASPECT_COLUMN] = ",".join(statuses.get(place, "") for place in places)
    details = event.details or {}
    for name in event.scores:
        # The evidence rubric's reply names its two reasons in its own way.
        keys = (name, *(name.removesuffix("_score") + end for end in ("_rationale", "_notes")))
        row[REASON_COLUMN + name] = next(
            (r for k in keys if isinstance(r := details.get(k), str)), None
        )
    return row


def card_rows(item: Item, excluded: Collection[str] = ()) -> Iterator[Row]:
    """The item's one row. `excluded` are the sources whose papers are excluded."""
    card, final = card_of(item), item.latest.reconciliation
    row = _item_cells(item, item.latest) | {
        "status": card.status,
        "composite": card.composite_text and float(card.composite_text),
        "ratings": len(card.ratings),
        "raters": ", ".join(rating.rater for rating in card.ratings),
        "open_flags": ", ".join(item.latest.open_flags),
        "reconciled_by": final and final.by,
        "reconciled_because": final and final.event.reason,
        "rubric_version": card.rubric_version,
        "revision": card.revision,
        "quotation": card.quotation.result,
        "quotation_page": card.quotation.page,
        "paper_excluded": source_of(item.latest) in excluded,
    }
    yield row | dict.fromkeys(item.latest.scorer.scales) | standing_scores(item.latest)
