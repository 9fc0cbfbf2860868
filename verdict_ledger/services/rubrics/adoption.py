"""Changing a rubric: trying a version on history, and adopting it."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from verdict_ledger.adapters.files.rubrics import builtin_rubrics
from verdict_ledger.core.unit_of_work import Batch
from verdict_ledger.core.view import Snapshot
from verdict_ledger.domain.governance import RUBRICS_STREAM, Governance, RubricAdopted
from verdict_ledger.domain.items.status import status_of
from verdict_ledger.domain.items.versions import redecide
from verdict_ledger.domain.rubrics.model import Rubric
from verdict_ledger.domain.rubrics.parsing import inherit
from verdict_ledger.domain.rubrics.scoring import scorer_of
from verdict_ledger.domain.senate import decide as senate
from verdict_ledger.domain.senate.events import SENATE_STREAM
from verdict_ledger.projections.cards.table import CARDS
from verdict_ledger.projections.engine.store import pages
from verdict_ledger.projections.replay.replay_groups import Effect, Effects
from verdict_ledger.projections.replay.report import Replay, Replayer


@dataclass(frozen=True, slots=True)
class Adoption:
    rubric: str
    version: int
    # False if this very rubric was already in force.
    recorded: bool
    # How many items changed status, and how many keep their version until they are re-rated.
    flipped: int = 0
    held: int = 0


def completed(now: Snapshot, candidate: Rubric) -> Rubric:
    """The candidate with what it inherits from the version before it."""
    versions = now.governance.rubrics.get(candidate.name)
    earlier = versions[-1].rubric if versions else builtin_rubrics().get(candidate.name)
    return inherit(candidate, earlier) if earlier else candidate


def changes_nothing(now: Snapshot, candidate: Rubric, *, from_now: bool) -> bool:
    """Adopting the rubric in force again still matters if it brings older items along."""
    versions = now.governance.rubrics.get(candidate.name)
    if not versions or versions[-1].rubric != candidate:
        return False
    # Python takes the labels 1 and 1.0 for equal, but a nominal scale does not.
    scales = scorer_of(candidate).scales
    if any(scale.identity != scales[name].identity for name, scale in versions[-1].scales.items()):
        return False
    places = now.store.tally(CARDS, ("version", "awaits"), {"rubric": candidate.name})
    return from_now or all(len(versions) in place for place in places)


def replay(
    now: Snapshot, candidate: Rubric, progress: Callable[[int, int], None] | None = None
) -> Replay:
    name, supposed = candidate.name, Governance()
    supposed.rubrics[name] = [*now.versions(name), scorer_of(candidate)]
    replayer, counts = Replayer(supposed.rubrics[name]), Counter[Effect]()
    effects = Effects(replayer.versions, lambda streams: now.items(streams, supposed))
    done, total = 0, sum(now.store.tally(CARDS, ("rubric",), {"rubric": name}).values())
    for rows in pages(now.store, CARDS, {"rubric": name}):
        for row, effect, voices in effects.of(rows):
            replayer.see(row, effect, voices)
            counts[effect] += 1
        while counts:
            replayer.count(*counts.popitem())
        if progress:
            progress(done := done + len(rows), total)
    return replayer.result(now.catalogue(), now.log.size)


def adopt(batch: Batch, rubric: Rubric, reason: str, *, from_now: bool) -> Adoption:
    name = rubric.name
    version = len(batch.governance.rubrics.get(name, [])) + 1
    from_now = from_now and version > 1
    adopted = RubricAdopted(version=version, rubric=rubric, reason=reason, from_now=from_now)
    batch.append(RUBRICS_STREAM, adopted)
    for lapse in senate.lapse_amendments(batch.senate, name, version):
        batch.append(SENATE_STREAM, lapse)
    flipped = held = 0
    for item in batch.editing([] if from_now else batch.item_streams(name)):
        revision, before = item.latest, status_of(item.latest)
        if event := redecide(revision, version):
            batch.emit(item, event)
            batch.follow_up(item, revision)
        flipped += status_of(revision) != before
        held += revision.version != version
    return Adoption(name, version, True, flipped, held)
