"""The one object that programs, the command and the web app all go through."""

from collections.abc import Callable

from verdict_ledger.core.catch_up import catching_up_in_background
from verdict_ledger.services.agreement import Measures
from verdict_ledger.services.cards import Cards
from verdict_ledger.services.demo.methods import Demo
from verdict_ledger.services.documents.methods import FullTexts
from verdict_ledger.services.duplicates import Deduplicating
from verdict_ledger.services.erasure import Erasing
from verdict_ledger.services.exports import Exporting
from verdict_ledger.services.imports.methods import Importing
from verdict_ledger.services.imports.withdrawing import WithdrawingImports
from verdict_ledger.services.integrity.backup import Archiving
from verdict_ledger.services.integrity.methods import Integrity
from verdict_ledger.services.items import Recording
from verdict_ledger.services.judging.methods import Judging
from verdict_ledger.services.log import Events
from verdict_ledger.services.notices import Watching
from verdict_ledger.services.proofs.methods import Proving
from verdict_ledger.services.releases import Comparing
from verdict_ledger.services.reports import Reporting
from verdict_ledger.services.research import Research
from verdict_ledger.services.retests.methods import Retesting
from verdict_ledger.services.rounds import Rounds
from verdict_ledger.services.rubrics.methods import Rubrics
from verdict_ledger.services.senate import Governing
from verdict_ledger.services.stages import Stages
from verdict_ledger.services.users import Serving, Users
from verdict_ledger.services.validation.methods import Validating
from verdict_ledger.services.work import Sharing
from verdict_ledger.services.write_up import WritingUp


class Ledger(
    Recording,
    Importing,
    WithdrawingImports,
    Deduplicating,
    FullTexts,
    Exporting,
    Judging,
    Rounds,
    Stages,
    Validating,
    Comparing,
    Retesting,
    Rubrics,
    Governing,
    Cards,
    Sharing,
    Events,
    Watching,
    Measures,
    Research,
    Reporting,
    WritingUp,
    Users,
    Integrity,
    Proving,
    Archiving,
    Erasing,
    Demo,
):
    """One append-only log of events, and the projections built from it.

        with Ledger("review-data", by="lead") as ledger:
            ledger.import_files("ratings.csv", rubric="evidence")
            print(ledger.why("claim-7").conclusion)

    `db` is a PostgreSQL URL, or a folder for a private server. One `Ledger` can be shared
    between threads; give each process its own.
    """

    def serve(
        self,
        *,
        host: str = "127.0.0.1",
        port: int = 8000,
        announce: Callable[[Serving], None] = print,
    ) -> None:
        """Run the web app and the HTTP API until interrupted.

        Args:
            host: The address to listen on. The default accepts only this machine's connections.
            port: The port to listen on, or 0 for any that is free.
            announce: Called once the server is listening, with its address and how to sign in.
        """
        # The only import from a higher layer, because the app is built on this class.
        from verdict_ledger.adapters.web.server import serve

        with catching_up_in_background(self._session.database):
            serve(self, host, port, announce)
