"""The demo's review. Every claim, source and score in it is synthetic, and made from a seed."""

import random
from collections.abc import Mapping
from typing import Any

from verdict_ledger.domain.items.commands import Command, Rate, Submit
from verdict_ledger.domain.items.content import Content
from verdict_ledger.domain.research.catalogue import CatalogueRecorded, SubRequirement

CLAIMS = 420
LENIENT_FROM = 301
RATER = "synthetic-rater"
_OUTCOMES = {
    "Pillar 1: Body": ["blood pressure", "blood sugar", "balance", "bone density"],
    "Pillar 2: Mind": ["sleep", "mood", "memory"],
}
# How good the evidence for each outcome tends to be. No claim addresses the others.
_QUALITY = {"blood pressure": 3.8, "blood sugar": 3.2, "balance": 2.9, "sleep": 2.7, "mood": 3.3}
_DESIGNS = ["An editorial", "A case series", "A cohort study", "A trial", "A meta-analysis"]


def catalogue() -> CatalogueRecorded:
    entries = [
        SubRequirement(
            id=f"Sub-{pillar_number}.1.{number}",
            text=f"Walking improves {outcome}",
            requirement=f"REQ-{pillar_number}.1: Effects of walking",
            pillar=pillar,
        )
        for pillar_number, (pillar, outcomes) in enumerate(_OUTCOMES.items(), 1)
        for number, outcome in enumerate(outcomes, 1)
    ]
    return CatalogueRecorded(entries=entries, document={"note": "Synthetic"})


def review(seed: int = 7) -> tuple[list[Command], list[Command]]:
    """A rater and a judge score each claim. In the second part, a new model overrates strength."""
    chance = random.Random(seed)
    ids = {entry.text: entry.id for entry in catalogue().entries}
    parts: tuple[list[Command], list[Command]] = [], []
    for number in range(1, CLAIMS + 1):
        item, outcome = f"claim-{number:03}", chance.choice(list(_QUALITY))
        quality = chance.gauss(_QUALITY[outcome], 0.9)
        truth = {
            name: _level(chance.gauss(quality, 0.6))
            for name in (
                "strength_score",
                "rigor_score",
                "relevance_score",
                "reproducibility_score",
            )
        }
        plain = {"directness": chance.randint(1, 3), "is_recent": chance.random() < 0.5}
        design = _DESIGNS[truth["strength_score"] - 1]
        content = Content(
            text=f"Walking improves {outcome} (synthetic claim {number}).",
            evidence=f"{design} reports better {outcome} among people who walk daily.",
            requirement=ids[f"Walking improves {outcome}"],
            source=f"synthetic-paper-{1 + number // 8}.pdf",
        )
        human, judge = (
            {name: _level(chance.gauss(level, 0.3)) for name, level in truth.items()} for _ in "12"
        )
        lenient = number >= LENIENT_FROM
        if lenient:
            judge = overrated(judge, chance)
        commands = parts[lenient]
        commands += [
            Submit(rubric="evidence", item=item, content=content),
            Rate(
                rubric="evidence",
                item=item,
                rater=RATER,
                scores=human | plain,
                note=f"{design}, graded by its design.",
            ),
            Rate(
                rubric="evidence",
                item=item,
                rater="judge",
                kind="judge",
                scores=judge | plain,
                model=f"synthetic-model-{1 + lenient}",
                note="The finding looks convincing." if lenient else "Graded by its design.",
            ),
        ]
    return parts


def overrated(scores: Mapping[str, Any], chance: random.Random) -> dict[str, Any]:
    """What the lenient model gives where the first one gave these scores."""
    return {**scores, "strength_score": _level(scores["strength_score"] + chance.choice((1, 1, 2)))}


def _level(value: float) -> int:
    return min(5, max(1, round(value)))
