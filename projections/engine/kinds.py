"""The two kinds of projection, and which projections are of each kind."""

from verdict_ledger.projections.agreement.table import VOTE_ROWS
from verdict_ledger.projections.cards.table import CARD_ROWS
from verdict_ledger.projections.drift.fold import Drift
from verdict_ledger.projections.engine.handles import FirstSpellings
from verdict_ledger.projections.engine.keys import Keys
from verdict_ledger.projections.engine.projection import Projections
from verdict_ledger.projections.judges.audits import Auditor
from verdict_ledger.projections.judges.table import JUDGED_ROWS
from verdict_ledger.projections.judges.tracking import Tracker
from verdict_ledger.projections.papers.table import PAPER_ROWS
from verdict_ledger.projections.rounds.table import Rounds
from verdict_ledger.projections.withdrawals.imports import Imports
from verdict_ledger.projections.withdrawals.table import WITHDRAWN_ROWS

# Written in the same transaction as their events. Every write pays for these.
INLINE = Projections(
    (VOTE_ROWS, CARD_ROWS, JUDGED_ROWS, WITHDRAWN_ROWS, PAPER_ROWS), (Rounds, Keys, FirstSpellings)
)
# The monitors. They have a position of their own, and catch up in batches: see core/catch_up.py.
# Their rows may hold no erasable text, since an erasure does not write them again.
# The auditor and Drift read the tracker's rows, so they come after the tracker.
FOLLOWING = Projections((), (Tracker, Auditor, Drift, Imports))
EVERY = Projections(INLINE.per_item, FOLLOWING.in_order + INLINE.in_order)
