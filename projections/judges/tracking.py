"""The version that each judge and trial is on, and the course of each certificate."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any, NamedTuple

from pydantic import TypeAdapter

from verdict_ledger.domain.drift.alerts import AlertsClosed
from verdict_ledger.domain.governance import Governance
from verdict_ledger.domain.items.events import JudgeRuled, LegacyVerdictRecorded, TrialRated
from verdict_ledger.domain.items.state import Revision
from verdict_ledger.domain.judges import versions
from verdict_ledger.domain.judges.certificates import Tracking, tracking_of
from verdict_ledger.domain.judges.events import JudgeCertified, Version
from verdict_ledger.domain.record import Record
from verdict_ledger.domain.rubrics.events import RubricAdopted
from verdict_ledger.domain.rubrics.scoring import Scorer
from verdict_ledger.projections.engine.packing import pack_names
from verdict_ledger.projections.engine.projection import InOrder, Notes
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
    # None where it is that of the rating before.
    version: Version | None
    verdict: str | None
    tags: Mapping[str, str]
    position: int


class _Ratings(Notes):
    def __init__(self) -> None:
        self.by: dict[_Who, list[_Rated]] = defaultdict(list)
        self._setups: dict[_Who, tuple[Any, ...]] = {}

    def see(self, record: Record[Any], revision: Revision | None, governance: Governance) -> None:
        kind, event = type(record.event), record.event
        if revision is None:
            return
        if kind is JudgeRuled:
            who = revision.scorer.rubric.name, event.rater, False
            version = self._if_new(who, event, revision, event.rubric_version)
            verdict = revision.raters[event.rater].verdict
            self.by[who].append(_Rated(version, verdict, dict(revision.tags), record.position))
        elif kind is TrialRated:
            who = revision.scorer.rubric.name, event.trial, True
            if version := self._if_new(who, event, revision, revision.version):
                self.by[who] = [_Rated(version, None, {}, record.position)]
        elif kind is LegacyVerdictRecorded:
            self.by.setdefault((revision.scorer.rubric.name, event.rater, False), [])

    def _if_new(
        self, who: _Who, event: versions.Ruling, revision: Revision, under: int
    ) -> Version | None:
        call = event.provenance
        # The id takes 0 and 0.0 for one setting, but the row keeps the latest as it was given.
        setup = versions.id_of_rating(event), under, call and repr(call.settings)
        if self._setups.get(who) == setup:
            return None
        self._setups[who] = setup
        return versions.version_of(event, revision.versions[under - 1])


def key_of(rubric: str, name: str, trial: bool) -> str:
    return pack_names([rubric, "trial" if trial else "judge", name])


def version_in(row: JudgeRow | None) -> Version | None:
    return Version.model_validate_json(row.version) if row and row.version else None


def tracking_in(row: CertificateRow) -> Tracking:
    return _TRACKING.validate_json(row.tracking)


def _with(row: CertificateRow, tracking: Tracking) -> CertificateRow:
    return row._replace(tracking=_TRACKING.dump_json(tracking).decode())


class Tracker(InOrder):
    tables = (JUDGES, CERTIFICATES)
    notes = _Ratings

    def __init__(self, store: Store, governance: Governance) -> None:
        super().__init__(store, governance)
        self._waiting: dict[_Who, list[_Rated]] = defaultdict(list)

    def take(self, notes: _Ratings) -> None:
        for who, rated in notes.by.items():
            self._waiting[who] += rated

    def flush(self) -> None:
        stored, changed = self.store.get(JUDGES, [key_of(*who) for who in self._waiting]), []
        for who, rated in self._waiting.items():
            row = stored.get(key := key_of(*who)) or JudgeRow(key, *who, None)
            if version := next((each.version for each in reversed(rated) if each.version), None):
                row = row._replace(version=version.model_dump_json())
            if row != stored.get(key):
                changed.append(row)
            if row.certified:
                self._follow(row, rated)
        self.store.put(JUDGES, changed)
        self._waiting.clear()

    def _follow(self, judge: JudgeRow, ratings: list[_Rated]) -> None:
        rows = self.store.select(CERTIFICATES, {"rubric": judge.rubric, "judge": judge.name})
        live = [(row, tracking) for row in rows if not (tracking := tracking_in(row)).lapse]
        for version, verdict, tags, position in ratings if live else ():
            for _, tracking in live:
                if version:
                    tracking.see_version(version, position)
                if verdict:
                    tracking.see_verdict(verdict == "approved", tags, position)
        self.store.put(CERTIFICATES, [_with(*each) for each in live])

    def govern(self, record: Record[Any]) -> None:
        # The drift monitors flush on a closing too, and then read these rows.
        if not isinstance(event := record.event, JudgeCertified | RubricAdopted | AlertsClosed):
            return
        self.flush()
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
