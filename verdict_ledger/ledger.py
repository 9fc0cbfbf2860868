"""The one object that programs, the command and the web app all go through."""

from verdict_ledger.jobs.archiving import Archiving
from verdict_ledger.jobs.demo import Demo
from verdict_ledger.jobs.exporting import Exporting
from verdict_ledger.jobs.governing import Governing
from verdict_ledger.jobs.importing import Importing
from verdict_ledger.jobs.integrity import Integrity
from verdict_ledger.jobs.judging import Judging
from verdict_ledger.jobs.proving import Proving
from verdict_ledger.jobs.queries import Queries
from verdict_ledger.jobs.recording import Recording
from verdict_ledger.jobs.rubrics import Rubrics


class Ledger(
    Recording,
    Importing,
    Exporting,
    Judging,
    Rubrics,
    Governing,
    Queries,
    Integrity,
    Proving,
    Archiving,
    Demo,
):
    """One append-only log of events, and the projections built from it.

        with Ledger("review-data", by="lead") as ledger:
            ledger.import_files("ratings.csv", rubric="evidence")
            print(ledger.why("claim-7").conclusion)

    `db` is a PostgreSQL URL, or a folder for a private server. One `Ledger` can be shared
    between threads; give each process its own.
    """
