"""The version that each judge and trial is on, and the course of each certificate."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from pydantic import TypeAdapter

from verdict_ledger.domain.agreement.alerts import AlertsClosed
from verdict_ledger.domain.governance import Governance
from verdict_ledger.domain.items.events import JudgeRuled, LegacyVerdictRecorded, TrialRated
from verdict_ledger.domain.items.state import Item, Revision
from verdict_ledger.domain.judges import versions
from verdict_ledger.domain.judges.certificates import Tracking, tracking_of
from verdict_ledger.domain.judges.events import JudgeCertified, Version
from verdict_ledger.domain.record import Record
from verdict_ledger.domain.rubrics.events import RubricAdopted
from verdict_ledger.domain.rubrics.scoring import Scorer
from verdict_ledger.projections.engine.packing import pack_names
from verdict_ledger.projections.engine.projection import Projection
from verdict_ledger.projections.engine.store import Store, Table


class JudgeRow(NamedTuple):
    key: str
    rubric: str
    name: str
    trial: bool
    # None if it has given only verdicts with no scores. A trial's lacks its own rubric's digests.
    version: str | None
    certified: bool = False


class CertificateRow(NamedTuple):
    key: str
    rubric: str
    judge: str
    position: int
    tracking: str


JUDGES = Table("judges", JudgeRow, reread=True)
CERTIFICATES = Table("certificates", CertificateRow, reread=True)
_TRACKING = TypeAdapter(Tracking)
# A rubric, a name, and whether that is a trial's.
_Who = tuple[str, str, bool]


class _Rated(NamedTuple):
    event: JudgeRuled | TrialRated
    scorer: Scorer
    verdict: str | None
    tags: Mapping[str, str]
    position: int


def key_of(rubric: str, name: str, trial: bool) -> str:
    return pack_names([rubric, "trial" if trial else "judge", name])


def version_in(row: JudgeRow | None) -> Version | None:
    return Version.model_validate_json(row.version) if row and row.version else None


def tracking_in(row: CertificateRow) -> Tracking:
    return _TRACKING.validate_json(row.tracking)


def _with(row: CertificateRow, tracking: Tracking) -> CertificateRow:
    return row._replace(tracking=_TRACKING.dump_json(tracking).decode())


class Tracker(Projection):
    tables = (JUDGES, CERTIFICATES)

    def __init__(self, store: Store, governance: Governance) -> None:
        super().__init__(store, governance)
        self._waiting: dict[_Who, list[_Rated]] = defaultdict(list)
        self._rows: dict[str, JudgeRow] = {}

    def see(self, record: Record[Any], revision: Revision | None) -> None:
        kind, event = type(record.event), record.event
        if revision is None:
            self._see_governance(record)
        elif kind is JudgeRuled:
            scorer, verdict = (
                revision.versions[event.rubric_version - 1],
                revision.raters[event.rater].verdict,
            )
            rated = _Rated(event, scorer, verdict, dict(revision.tags), record.position)
            self._waiting[scorer.rubric.name, event.rater, False].append(rated)
        elif kind is TrialRated:
            rated = _Rated(event, revision.scorer, None, {}, record.position)
            self._waiting[revision.scorer.rubric.name, event.trial, True] = [rated]
        elif kind is LegacyVerdictRecorded:
            self._waiting.setdefault((revision.scorer.rubric.name, event.rater, False), [])

    def prepare(self) -> None:
        self._rows = self.store.get(JUDGES, [key_of(*who) for who in self._waiting])

    def flush(self, items: Collection[Item]) -> None:
        changed = []
        for who, rated in self._waiting.items():
            row = self._rows.get(key := key_of(*who)) or JudgeRow(key, *who, None)
            if rated:
                version = versions.version_of(rated[-1].event, rated[-1].scorer)
                row = row._replace(version=version.model_dump_json())
            if row != self._rows.get(key):
                changed.append(row)
            if row.certified:
                self._follow(row, rated)
        self.store.put(JUDGES, changed)
        self._waiting.clear()

    def _follow(self, judge: JudgeRow, ratings: list[_Rated]) -> None:
        rows = self.store.select(CERTIFICATES, {"rubric": judge.rubric, "judge": judge.name})
        live = [(row, tracking) for row in rows if not (tracking := tracking_in(row)).lapse]
        last = None
        for event, scorer, verdict, tags, position in ratings if live else ():
            setup = versions.id_of_rating(event), scorer
            for _, tracking in live:
                if setup != last:
                    tracking.see_version(versions.version_of(event, scorer), position)
                if verdict:
                    tracking.see_verdict(verdict == "approved", tags, position)
            last = setup
        self.store.put(CERTIFICATES, [_with(*each) for each in live])

    def _see_governance(self, record: Record[Any]) -> None:
        # The drift monitors flush on a closing too, and then read these rows.
        if not isinstance(event := record.event, JudgeCertified | RubricAdopted | AlertsClosed):
            return
        self.prepare()
        self.flush(())
        if isinstance(event, JudgeCertified):
            self._certify(record)
        elif isinstance(event, RubricAdopted) and event.version > 1:
            self._adopt(self.governance.rubrics[event.rubric.name][-1], record)

    def _certify(self, record: Record[JudgeCertified]) -> None:
        rubric, name = record.event.rubric, record.event.rater
        key = key_of(rubric, name, False)
        judge = self.store.get(JUDGES, [key]).get(key) or JudgeRow(key, rubric, name, False, None)
        self.store.put(JUDGES, [judge._replace(certified=True)])
        row = CertificateRow(str(record.position), rubric, name, record.position, "")
        self.store.put(CERTIFICATES, [_with(row, tracking_of(record, version_in(judge)))])

    def _adopt(self, scorer: Scorer, record: Record[RubricAdopted]) -> None:
        """Earlier ratings keep the words that they saw, but the new rule decides them."""
        rule, where = {"rule": versions.rule_of(scorer)}, {"rubric": scorer.rubric.name}
        for judge in [] if record.event.from_now else self.store.select(JUDGES, where):
            if not judge.trial and (version := version_in(judge)):
                moved = version.model_copy(update=rule).model_dump_json()
                self.store.put(JUDGES, [judge._replace(version=moved)])
        for row in self.store.select(CERTIFICATES, where):
            if (tracking := tracking_in(row)).begun:
                now = tracking.version.model_copy(
                    update=rule | {"wording": versions.wording_of(scorer)}
                )
                tracking.see_version(now, record.position)
                self.store.put(CERTIFICATES, [_with(row, tracking)])
