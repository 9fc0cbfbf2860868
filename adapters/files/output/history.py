"""A claim as a version history has it, with its status and scores filled in."""

from typing import Any

from verdict_ledger.adapters.files.formats.history_verdicts import LEGACY_MARK, OWN_STATUS, PENDING
from verdict_ledger.domain.erasure.blanks import ERASED
from verdict_ledger.domain.items.state import Item
from verdict_ledger.domain.rubrics.scoring import VERDICTS, Scorer
from verdict_ledger.projections.cards.card import Card, CardRating, card_of


def paper_name(item: Item) -> str:
    """The claim's source. Erased sources cannot be told apart, so each gets a name of its own."""
    source = item.latest.content and item.latest.content.source
    return f"{ERASED} source of {item.id}" if source == ERASED else source or "unknown source"


def history_claim(item: Item, catalogue: dict[str, Any]) -> dict[str, Any]:
    card = card_of(item)
    fields, entry = card.details.get("fields"), catalogue.get(card.requirement or "")
    claim = dict(fields) if isinstance(fields, dict) else {}
    for stale in ("evidence_quality", "judge_notes", "judge_timestamp"):
        claim.pop(stale, None)
    if str(claim.get("sub_requirement")).partition(":")[0].strip() != card.requirement:
        claim["sub_requirement"] = f"{entry.id}: {entry.text}" if entry else card.requirement or ""
    claim.setdefault("pillar", entry.pillar if entry else "")
    claim = {"claim_id": card.item} | claim
    claim |= {
        "claim_summary": card.text or card.query or card.item,
        "evidence_chunk": card.evidence or "",
    }
    claim["status"] = card.status if card.status in VERDICTS else PENDING
    times = {record.position: record.occurred_at for record in item.records}
    judgments = [_judgment(rating, times[rating.positions[-1]]) for rating in card.ratings]
    verdicts = [(r.rater, r.kind, r.stated_verdict or r.verdict) for r in card.ratings]
    if not card.reconciliation and verdicts == [("judge", "judge", card.status)]:
        claim.pop("consensus_metadata", None)
        return claim | {
            k: v for k, v in judgments[0].items() if k not in ("judge_id", "kind", "verdict")
        }
    if not judgments:
        claim.pop("consensus_metadata", None)
        return claim | ({"judge_notes": card.reconciliation.reason} if card.reconciliation else {})
    consensus = {OWN_STATUS: card.status, "individual_judgments": judgments}
    return claim | _summary(card, item.latest.scorer) | {"consensus_metadata": consensus}


def _judgment(rating: CardRating, when: str | None) -> dict[str, Any]:
    quality = rating.details | rating.scores
    if rating.legacy:
        quality = quality | {"strength_rationale": LEGACY_MARK} if rating.scores else {}
    entry = {
        "judge_id": rating.rater,
        "kind": rating.kind,
        "verdict": rating.stated_verdict or rating.verdict,
        "judge_notes": rating.note,
        "judge_timestamp": when,
        "model": rating.model,
        "evidence_quality": quality and quality | _composite(rating.composite_text),
    }
    return {name: value for name, value in entry.items() if value}


def _composite(text: str | None) -> dict[str, float]:
    return {} if text is None else {"composite_score": float(text)}


def _summary(card: Card, scorer: Scorer) -> dict[str, Any]:
    """The reconciled scores, or else each dimension's lower median, which is on its scale."""
    final = card.reconciliation
    scores = dict(final.scores or {}) if final else {}
    for name in dict.fromkeys(name for rating in card.ratings for name in rating.scores):
        given: list[Any] = [rating.scores[name] for rating in card.ratings if name in rating.scores]
        if not any(isinstance(score, str) for score in given) or len(set(given)) == 1:
            scores.setdefault(name, sorted(given)[(len(given) - 1) // 2])
    unasked = scorer.unasked(scores)
    scores = {name: score for name, score in scores.items() if name not in unasked}
    notes = final.reason if final else "; ".join(f"{r.rater}: {r.verdict}" for r in card.ratings)
    return {"evidence_quality": scores | _composite(card.composite_text), "judge_notes": notes}
