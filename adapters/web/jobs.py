"""The jobs that the app's routes do.

A job's right, and what it shows, are declared here once, for its pages and its API routes alike.
Each route names its job, and cannot be added without one.
"""

from dataclasses import dataclass

from verdict_ledger.domain.access.blindness import Shows
from verdict_ledger.domain.access.rights import Right


@dataclass(frozen=True)
class WebJob:
    right: Right
    shows: Shows
    # Set this only if the job reads one item or one user, however large the ledger is. Any other
    # job takes its turn among the long requests: see `capacity.py`.
    short: bool = False


JOBS = {
    "one's own account": WebJob("sign in", Shows.NO_RATINGS, short=True),
    "see what waits": WebJob("sign in", Shows.RATED_ITEMS),
    "list one's own ratings": WebJob("rate", Shows.NO_RATINGS),
    "rate": WebJob("rate", Shows.NO_RATINGS, short=True),
    # The right that a command needs depends on what it says: see `api/recording.py`.
    "record a command": WebJob("sign in", Shows.RATED_ITEMS, short=True),
    "record a batch": WebJob("sign in", Shows.RATED_ITEMS),
    "flag": WebJob("flag", Shows.ONE_ITEM, short=True),
    "see an item": WebJob("see items", Shows.ONE_ITEM, short=True),
    "see an answer's coverage": WebJob("see items", Shows.RATED_ITEMS),
    "make a receipt": WebJob("see items", Shows.ONE_ITEM),
    "list cards": WebJob("see items", Shows.RATED_ITEMS),
    "list rubrics": WebJob("see items", Shows.NO_RATINGS, short=True),
    "see the queue": WebJob("see the queue", Shows.RATED_ITEMS),
    "find an item to reconcile": WebJob("reconcile", Shows.RATED_ITEMS),
    "reconcile": WebJob("reconcile", Shows.ONE_ITEM, short=True),
    "retract all of a rater's work": WebJob("reconcile", Shows.TOTALS),
    "see the totals": WebJob("see the whole", Shows.TOTALS),
    # A lead who rates blind gets a page without totals, from which to run a pilot.
    "see the stages": WebJob("see the whole", Shows.NO_RATINGS),
    # The handler lets a lead who rates blind run a pilot, and no other kind of round.
    "run a pilot": WebJob("administer", Shows.NO_RATINGS),
    # A lead who rates blind must have finished the stage before.
    "advance": WebJob("administer", Shows.RATED_ITEMS),
    "see progress": WebJob("see the whole", Shows.TOTALS),
    "run rounds": WebJob("administer", Shows.TOTALS),
    "see the judges": WebJob("see the whole", Shows.TOTALS),
    "certify": WebJob("administer", Shows.TOTALS),
    "replay": WebJob("see the whole", Shows.TOTALS),
    # On the pages, the replay's handler checks this job for its Adopt button.
    "adopt": WebJob("administer", Shows.TOTALS),
    "see the Senate": WebJob("see the Senate", Shows.RATED_ITEMS),
    "see a motion's flips": WebJob("see the Senate", Shows.TOTALS),
    "open a case": WebJob("open cases", Shows.RATED_ITEMS),
    # On the pages, the handler that opens a case checks this job for its Acknowledge button.
    "acknowledge alerts": WebJob("administer", Shows.RATED_ITEMS),
    "seat members": WebJob("administer", Shows.RATED_ITEMS),
    "propose and vote": WebJob("vote", Shows.RATED_ITEMS),
    "see retests": WebJob("see the whole", Shows.RATED_ITEMS),
    "run retests": WebJob("open cases", Shows.RATED_ITEMS),
    "publish": WebJob("see the whole", Shows.TOTALS),
    "sign a checkpoint": WebJob("see the whole", Shows.TOTALS),
    "back up, or replace the key": WebJob("administer", Shows.TOTALS),
    # The preview of an erasure shows others' notes, and copies in trials and in other stages.
    "erase": WebJob("administer", Shows.TOTALS),
    # The service lets someone who rates blind import items, but no ratings.
    "import": WebJob("administer", Shows.NO_RATINGS),
    "list imports": WebJob("see the whole", Shows.NO_RATINGS),
    # The service lets a blind lead withdraw an import with no ratings, and hides the effect.
    "withdraw an import": WebJob("administer", Shows.NO_RATINGS),
    # Neither a list of duplicates nor a merge's answer tells anything of ratings or stages.
    "see duplicates": WebJob("see the whole", Shows.NO_RATINGS),
    "settle duplicates": WebJob("administer", Shows.NO_RATINGS),
    # A document, and whether a quotation is in it, tell nothing of ratings either.
    "list documents": WebJob("see the whole", Shows.NO_RATINGS),
    "read a document": WebJob("see items", Shows.NO_RATINGS, short=True),
    "attach documents": WebJob("feed", Shows.NO_RATINGS),
    "see people's progress": WebJob("administer", Shows.RATED_ITEMS),
    "manage people": WebJob("administer", Shows.NO_RATINGS, short=True),
}
