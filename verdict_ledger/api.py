"""Everything that `verdict_ledger` exports. Other modules are private and may change."""

from verdict_ledger.adapters.files.proofs.archive import Archive
from verdict_ledger.adapters.files.reading import Problem
from verdict_ledger.adapters.files.tables.drafting import Draft
from verdict_ledger.domain.access.accounts import User
from verdict_ledger.domain.agreement.coefficients import Coefficient
from verdict_ledger.domain.drift.alerts import Alert
from verdict_ledger.domain.errors import (
    Busy,
    Conflict,
    InvalidInput,
    JudgeError,
    LedgerError,
    NotFound,
    Refused,
    StoreError,
    Undelivered,
)
from verdict_ledger.domain.items.commands import (
    RaiseFlag,
    Rate,
    Reconcile,
    RecordFactuality,
    RecordFailure,
    Retract,
    Submit,
    Tag,
)
from verdict_ledger.domain.items.events import Content, Exchange, Provenance
from verdict_ledger.domain.items.papers import Paper
from verdict_ledger.domain.items.results import CommandResult
from verdict_ledger.domain.judges.events import Interval
from verdict_ledger.domain.judges.gates import NotCertified
from verdict_ledger.domain.rubrics.model import Dimension, Policy, Rubric
from verdict_ledger.domain.senate.instructions import Instruction
from verdict_ledger.ledger import Ledger
from verdict_ledger.projections.agreement.report import Agreement
from verdict_ledger.projections.cards.card import Card
from verdict_ledger.projections.cards.queue import Queue
from verdict_ledger.projections.cards.summary import Summary
from verdict_ledger.projections.cards.tasks import Task, Workload
from verdict_ledger.projections.drift.dossier import Dossier
from verdict_ledger.projections.drift.report import DriftReport
from verdict_ledger.projections.judges.standing import Certificate, Judges
from verdict_ledger.projections.judges.trials import Trial, TrialComparison
from verdict_ledger.projections.judges.validation import Estimate, Validation
from verdict_ledger.projections.replay.report import Replay
from verdict_ledger.projections.reports.coverage import Coverage, CoverageSummary
from verdict_ledger.projections.reports.gaps import Gaps
from verdict_ledger.projections.reports.narration import LogEntry
from verdict_ledger.projections.reports.notices import Notice
from verdict_ledger.projections.reports.overview import Overview
from verdict_ledger.projections.reports.senate import CaseView, SenateView
from verdict_ledger.projections.reports.why import Why
from verdict_ledger.projections.rounds.report import Round
from verdict_ledger.projections.work.progress import ReviewProgress
from verdict_ledger.projections.work.worklist import Standpoints, Worklist
from verdict_ledger.projections.write_up.report import Methods
from verdict_ledger.services.erasure import Erasure
from verdict_ledger.services.exports import Exported
from verdict_ledger.services.imports.report import ImportRefused, ImportReport
from verdict_ledger.services.integrity.rebuild import Rebuilt
from verdict_ledger.services.integrity.verify import Verification
from verdict_ledger.services.items import Recorded
from verdict_ledger.services.judging.report import JudgeReport
from verdict_ledger.services.leaving import Withdrawal
from verdict_ledger.services.proofs.methods import Checkpoint
from verdict_ledger.services.proofs.receipts import Receipt, ReceiptCheck
from verdict_ledger.services.proofs.signing import Signing
from verdict_ledger.services.rubrics.methods import Adoption, RubricVersion
from verdict_ledger.services.sign_ins import Invitation
from verdict_ledger.services.stages import Advanced
from verdict_ledger.services.users import IssuedToken, Serving
from verdict_ledger.services.validation.certifying import Certifiable
from verdict_ledger.services.work import Finished

__all__ = [
    "Adoption",
    "Advanced",
    "Agreement",
    "Alert",
    "Archive",
    "Busy",
    "Card",
    "CaseView",
    "Certifiable",
    "Certificate",
    "Checkpoint",
    "Coefficient",
    "CommandResult",
    "Conflict",
    "Content",
    "Coverage",
    "CoverageSummary",
    "Dimension",
    "Dossier",
    "Draft",
    "DriftReport",
    "Erasure",
    "Estimate",
    "Exchange",
    "Exported",
    "Finished",
    "Gaps",
    "ImportRefused",
    "ImportReport",
    "Instruction",
    "Interval",
    "InvalidInput",
    "Invitation",
    "IssuedToken",
    "JudgeError",
    "JudgeReport",
    "Judges",
    "Ledger",
    "LedgerError",
    "LogEntry",
    "Methods",
    "NotCertified",
    "NotFound",
    "Notice",
    "Overview",
    "Paper",
    "Policy",
    "Problem",
    "Provenance",
    "Queue",
    "RaiseFlag",
    "Rate",
    "Rebuilt",
    "Receipt",
    "ReceiptCheck",
    "Reconcile",
    "RecordFactuality",
    "RecordFailure",
    "Recorded",
    "Refused",
    "Replay",
    "Retract",
    "ReviewProgress",
    "Round",
    "Rubric",
    "RubricVersion",
    "SenateView",
    "Serving",
    "Signing",
    "Standpoints",
    "StoreError",
    "Submit",
    "Summary",
    "Tag",
    "Task",
    "Trial",
    "TrialComparison",
    "Undelivered",
    "User",
    "Validation",
    "Verification",
    "Why",
    "Withdrawal",
    "Worklist",
    "Workload",
]
