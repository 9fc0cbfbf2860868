"""The verdicts inside one claim of a version history."""

from dataclasses import replace
from datetime import datetime
from typing import Any

from verdict_ledger.adapters.files.dates import read_time
from verdict_ledger.adapters.files.formats.entries import (
    expect,
    fields_of,
    id_text,
    is_blank,
    optional_text,
)
from verdict_ledger.adapters.files.reading import Context, kind_of, plain
from verdict_ledger.domain.errors import InvalidInput, quoted
from verdict_ledger.domain.items.commands import Rate, RecordLegacyVerdict
from verdict_ledger.domain.rubrics.model import Verdict
from verdict_ledger.domain.rubrics.scales import spelling
from verdict_ledger.domain.rubrics.scoring import VERDICTS
from verdict_ledger.domain.text import folded

PENDING = "pending_judge_review"
OWN_STATUS = "ledger_status"
LEGACY_MARK = "Legacy claim (default score)"
_JUDGE_KEYS = ("judge_notes", "judge_timestamp", "evidence_quality")
CLAIM_KEYS = (
    *("claim_id", "claim_summary", "evidence_chunk", "sub_requirement", "pillar", "status"),
    *("consensus_metadata", *_JUDGE_KEYS),
)
# One rater's verdict on a claim. `history.py` fills in its origin and its revision.
Opinion = Rate | RecordLegacyVerdict


def is_unchanged(opinion: Opinion, before: Opinion | None) -> bool:
    # Migrating a legacy claim adds details, which changes nothing that the judge said.
    if isinstance(opinion, RecordLegacyVerdict) and before:
        opinion = replace(opinion, details=before.details)
    return opinion == before


def time_in(value: object, what: str, context: Context) -> datetime | None:
    text = None if value is None else id_text(value, what).strip()
    return read_time(text, what, context.dates, context.options.zone) if text else None


def split_claim(
    claim: dict[str, Any], context: Context, rubric: str, item: str
) -> tuple[dict[str, Any], dict[str, Opinion]]:
    """Split a claim into its own fields and each judge's opinion."""
    claim_fields = dict(claim)
    status = claim_fields.pop("status", None)
    pending = isinstance(status, str) and plain(status) == plain(PENDING)
    consensus = claim_fields.get("consensus_metadata") or {}
    # Only our own export lists ratings that still count under a pending status.
    if pending and not (isinstance(consensus, dict) and OWN_STATUS in consensus):
        return claim_fields, {}
    verdict = None if pending else read_verdict(status, "status", f"{PENDING}, ")
    judged = {key: claim_fields.pop(key) for key in _JUDGE_KEYS if key in claim_fields}
    judge = context.options.rater or "judge"
    consensus = fields_of(consensus, "consensus_metadata", ["individual_judgments"])
    if not (panel := consensus.pop("individual_judgments", None)):
        name = context.handle(rubric, judge)
        return claim_fields, {
            name: _opinion(judged, verdict, context, rubric, item=item, rater=name)
        }
    # The claim's own scores are then the panel's summary, and not one more opinion.
    claim_fields |= judged | {"consensus_metadata": consensus | {"status": verdict}}
    opinions = {}
    for number, entry in enumerate(expect(panel, list, "individual_judgments"), 1):
        judgment = fields_of(entry, f"judgment {number}", ("verdict", "judge_id", *_JUDGE_KEYS))
        judgment.setdefault("judge_timestamp", judged.get("judge_timestamp"))
        name = id_text(judgment.pop("judge_id", number), "judge_id")
        name = context.handle(rubric, f"{judge}-{name}" if name.isdigit() else name)
        if name in opinions:
            raise InvalidInput(f"individual_judgments lists {name} twice.")
        stated = judgment.pop("verdict", None)
        panel_verdict = None if stated is None else read_verdict(stated, "verdict")
        opinions[name] = _opinion(judgment, panel_verdict, context, rubric, item=item, rater=name)
    return claim_fields, opinions


def read_verdict(value: object, what: str, also: str = "") -> Verdict:
    for verdict in VERDICTS:
        if isinstance(value, str) and folded(value) == verdict:
            return verdict
    raise InvalidInput(
        f"{what} cannot be {quoted(value)}. Allowed: {also}approved or rejected.", what
    )


def _opinion(
    judgment: dict[str, Any], verdict: Verdict | None, context: Context, rubric: str, **fields: Any
) -> Opinion:
    judgment = dict(judgment)
    note = optional_text(judgment.pop("judge_notes", None), "judge_notes")
    time = time_in(judgment.pop("judge_timestamp", None), "judge_timestamp", context)
    fields |= {"rubric": rubric, "note": note, "occurred_at": time}
    dimensions = context.dimensions(rubric)
    known = (*dimensions, "composite_score", "strength_rationale")
    quality = fields_of(judgment.pop("evidence_quality", None) or {}, "evidence_quality", known)
    if not quality or folded(str(quality.get("strength_rationale"))) == folded(LEGACY_MARK):
        if verdict is None:
            raise InvalidInput("A judgment needs a verdict or scores.")
        return RecordLegacyVerdict(**fields, verdict=verdict, details=judgment | quality or None)
    raw = {name: quality.pop(name) for name in dimensions if name in quality}
    scores = context.scores(rubric, {name: v for name, v in raw.items() if not is_blank(v)})
    if not scores:
        raise InvalidInput(f"evidence_quality has none of the scores {', '.join(dimensions)}.")
    stated = spelling(quality.get("composite_score"))
    composite = stated if isinstance(stated, float) else None
    if composite is not None:
        del quality["composite_score"]
    fields |= {"model": optional_text(judgment.pop("model", None), "model"), "scores": scores}
    kind = kind_of(str(judgment.pop("kind", "judge")))
    if kind == "judge":
        fields |= {"stated_verdict": verdict, "stated_composite": composite}
    return Rate(**fields, kind=kind, run=context.options.run, details=judgment | quality or None)
