"""Everything that `verdict_ledger` exports. Other modules are private and may change."""

from verdict_ledger.adapters.files.archive import Archive
from verdict_ledger.adapters.files.drafting import Draft
from verdict_ledger.adapters.files.reading import Problem
from verdict_ledger.domain.agreement import Coefficient
from verdict_ledger.domain.alerts import Alert
from verdict_ledger.domain.commands import (
    RaiseFlag,
    Rate,
    Reconcile,
    RecordFactuality,
    RecordFailure,
    Retract,
    Submit,
)
from verdict_ledger.domain.errors import (
    Busy,
    Conflict,
    InvalidInput,
    JudgeError,
    LedgerError,
    NotFound,
    Refused,
    StoreError,
)
from verdict_ledger.domain.item_events import Content, Exchange, Provenance
from verdict_ledger.domain.rubric import Dimension, Policy, Rubric
from verdict_ledger.jobs.adoption import Adoption
from verdict_ledger.jobs.batch import Outcome
from verdict_ledger.jobs.exporting import Exported
from verdict_ledger.jobs.import_report import ImportRefused, ImportReport
from verdict_ledger.jobs.judge_report import JudgeReport
from verdict_ledger.jobs.proving import Checkpoint
from verdict_ledger.jobs.rebuild import Rebuilt
from verdict_ledger.jobs.receipts import Receipt, ReceiptCheck
from verdict_ledger.jobs.recording import Recorded
from verdict_ledger.jobs.rubrics import RubricVersion
from verdict_ledger.jobs.users import IssuedToken, Serving, User
from verdict_ledger.jobs.verify import Verification
from verdict_ledger.ledger import Ledger
from verdict_ledger.projections.agreement import Agreement
from verdict_ledger.projections.cards import Card
from verdict_ledger.projections.coverage import Coverage, CoverageSummary
from verdict_ledger.projections.dossier import Dossier
from verdict_ledger.projections.drift_report import DriftReport
from verdict_ledger.projections.gaps import Gaps
from verdict_ledger.projections.narration import LogEntry
from verdict_ledger.projections.overview import Overview
from verdict_ledger.projections.queue import Queue
from verdict_ledger.projections.replay import Replay
from verdict_ledger.projections.senate import CaseView, SenateView
from verdict_ledger.projections.summary import Summary
from verdict_ledger.projections.tasks import Task, Workload
from verdict_ledger.projections.why import Why

__all__ = [
    "Adoption",
    "Agreement",
    "Alert",
    "Archive",
    "Busy",
    "Card",
    "CaseView",
    "Checkpoint",
    "Coefficient",
    "Conflict",
    "Content",
    "Coverage",
    "CoverageSummary",
    "Dimension",
    "Dossier",
    "Draft",
    "DriftReport",
    "Exchange",
    "Exported",
    "Gaps",
    "ImportRefused",
    "ImportReport",
    "InvalidInput",
    "IssuedToken",
    "JudgeError",
    "JudgeReport",
    "Ledger",
    "LedgerError",
    "LogEntry",
    "NotFound",
    "Outcome",
    "Overview",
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
    "Rubric",
    "RubricVersion",
    "SenateView",
    "Serving",
    "StoreError",
    "Submit",
    "Summary",
    "Task",
    "User",
    "Verification",
    "Why",
    "Workload",
]
