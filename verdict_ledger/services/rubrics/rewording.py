"""What to tell someone before they change a review's criteria. None of it gives a rating away."""

from verdict_ledger.core.service import Service
from verdict_ledger.core.view import LedgerView
from verdict_ledger.domain.errors import Forbidden
from verdict_ledger.domain.rubrics.criteria import SENDING_BACK, Effect, effects
from verdict_ledger.domain.rubrics.model import Rubric
from verdict_ledger.domain.rubrics.scoring import scorer_of
from verdict_ledger.projections.cards.table import CARDS, rated_by
from verdict_ledger.projections.replay.cautions import adoption_cautions
from verdict_ledger.services.rubrics.candidates import in_use

_EFFECTS: dict[Effect, str] = {
    "reasons_asked": "Each paper that someone has excluded goes back to be given a reason, and "
    "keeps its decision until then. Two people who give different reasons raise a flag.",
    "reasons_lost": "A reason was removed or reworded, so each paper that someone has excluded "
    "goes back for a reason from the new list, and keeps its decision until then. Adding reasons "
    "or changing their order would send none back.",
    "reasons_dropped": "The reasons that were given stay in the history, but no longer count.",
    "more_people": "Whatever was decided by fewer people is undecided again, unless it was "
    "reconciled.",
    "fewer_people": "Whatever already has enough ratings is decided at once.",
}
_HIDDEN = (
    "Until you have given your own reasons, those papers count as not yet rated by you, so their "
    "conflicts and a pilot's result are hidden from you. Nothing is lost."
)
_OLDER = "Items that were left under an earlier version come under this one too, and may change."


def consequences(ledger: Service, candidate: Rubric, *, blind: bool) -> list[str]:
    """What adopting the candidate would do to the work so far, as sentences.

    There are none if only its wording changes.
    """
    with ledger._session.reading() as now:
        versions, use = now.versions(candidate.name), in_use(now, candidate.name)
        found = effects(versions[-1].rubric, candidate) if use.rated else []
        older = use.rated and use.any_older_than(len(versions))
        sends_back = older or any(effect in SENDING_BACK for effect in found)
        if blind and sends_back and _rated_without(now, candidate.name, ledger.by):
            raise Forbidden(
                "This would send papers back to be rated, and which ones came back would tell "
                "you what others said of papers that you have not rated. You rate blind, so rate "
                "those first, or ask an admin who does not rate."
                + " You can still reword the criteria, and add to a list of reasons."
                * (not older)
            )
        cautions = adoption_cautions(scorer_of(candidate), now.certificates)
    hidden = [_HIDDEN] * bool(blind and {"reasons_asked", "reasons_lost"}.intersection(found))
    return [*(_EFFECTS[e] for e in found), *hidden, *[_OLDER] * older, *(c.text for c in cautions)]


def _rated_without(now: LedgerView, rubric: str, rater: str) -> bool:
    """Whether others have rated or settled an item that this rater has not rated."""
    unseen = {"rubric": rubric, "rated_by": rated_by(rater, wanted=False)}
    groups = now.store.tally(CARDS, ("rated_by", "status", "awaits"), unseen)
    return any(raters.strip() or awaits or status != "pending" for raters, status, awaits in groups)
