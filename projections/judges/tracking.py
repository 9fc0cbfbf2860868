"""The version that each judge and trial is on, and the course of each certificate."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Any, NamedTuple

from pydantic import TypeAdapter

from verdict_ledger.domain.drift.alerts import AlertsClosed
from verdict_ledger.domain.governance import Governance
from verdict_ledger.domain.items.events import (
    EventsWithdrawn,
    JudgeRuled,
    LegacyVerdictRecorded,
    TrialRated,
)
from verdict_ledger.domain.items.state import Item, Revision
from verdict_ledger.domain.judges import versions
from verdict_ledger.domain.judges.certificates import Absence
from verdict_ledger.domain.judges.events import CertificateRetested, JudgeCertified, Version
from verdict_ledger.domain.judges.tracking import Tracking, tracking_of
from verdict_ledger.domain.record import Record
from verdict_ledger.domain.rubrics.events import RubricAdopted
from verdict_ledger.domain.rubrics.scoring import Scorer
from verdict_ledger.projections.engine.packing import pack_names
from verdict_ledger.projections.engine.projection import InOrder, Notes
from verdict_ledger.projections.engine.store import Above, Below, Store, Table, Where
from verdict_ledger.projections.judges.stints import STINTS, Stints


class JudgeRow(NamedTuple):
    key: str
    rubric: str
    name: str
    trial: bool
    # None if it has given only verdicts with no scores. A trial's lacks its own rubric's digests.
    version: str | None
    certified: bool = False
    # For a judge: where its last stint began, and how many verdicts with no scores still count.
    last_stint: int | None = None
    bare_verdicts: int = 0

    @property
    def is_withdrawn(self) -> bool:
        """Whether all of the judge's ratings were withdrawn, and it was never certified."""
        return not (self.version or self.certified or self.bare_verdicts)


class CertificateRow(NamedTuple):
    key: str
    rubric: str
    judge: str
    position: int
    tracking: str


class AbsenceRow(NamedTuple):
    """An absence that has ended. There can be too many to keep in the certificate's row."""

    key: str
    certificate: str
    position: int
    ended_at: int
    absence: str


JUDGES = Table("judges", JudgeRow, reread=True)
CERTIFICATES = Table("certificates", CertificateRow, reread=True)
ABSENCES = Table("absences", AbsenceRow, indexes=(("ended_at",),), reread=True)
_TRACKING, _ABSENCE = TypeAdapter(Tracking), TypeAdapter(Absence)
# A rubric, a name, and whether that is a trial's.
_JudgeKey = tuple[str, str, bool]


class _Rated(NamedTuple):
    # None if the version is the same as for the rating before.
    version: Version | None
    verdict: str | None
    tags: Mapping[str, str]
    position: int


class _Withdrawn(NamedTuple):
    # The positions of the rating and of its withdrawal.
    rated_at: int
    position: int


class _Ratings(Notes):
    """The judges' ratings and their withdrawals in a batch of events, in order."""

    def __init__(self) -> None:
        self.by: dict[_JudgeKey, list[_Rated | _Withdrawn]] = defaultdict(list)
        self.bare_verdicts: Counter[_JudgeKey] = Counter()
        self._setups: dict[_JudgeKey, tuple[Any, ...]] = {}

    def see(self, record: Record[Any], revision: Revision | None, governance: Governance) -> None:
        kind, event = type(record.event), record.event
        if revision is None or record.carried_from:
            return
        if kind is JudgeRuled:
            judge_key = revision.scorer.rubric.name, event.rater, False
            version = self._version_if_changed(judge_key, event, revision, event.rubric_version)
            verdict = revision.raters[event.rater].verdict
            self.by[judge_key].append(
                _Rated(version, verdict, dict(revision.tags), record.position)
            )
        elif kind is TrialRated:
            judge_key = revision.scorer.rubric.name, event.trial, True
            if version := self._version_if_changed(judge_key, event, revision, revision.version):
                self.by[judge_key] = [_Rated(version, None, {}, record.position)]
        elif kind is LegacyVerdictRecorded:
            self.bare_verdicts[revision.scorer.rubric.name, event.rater, False] += 1

    def see_withdrawal(self, record: Record[Any], item: Item) -> None:
        # A merge only moves verdicts, and their copies were never counted here.
        positions = set(record.event.positions if type(record.event) is EventsWithdrawn else ())
        for withdrawn in (
            r for r in item.history if r.position in positions and not r.carried_from
        ):
            if type(withdrawn.event) is JudgeRuled:
                judge_key = item.rubric, withdrawn.event.rater, False
                self.by[judge_key].append(_Withdrawn(withdrawn.position, record.position))
                # The judge may now be on another version, so its next rating must say its own.
                self._setups.pop(judge_key, None)
            elif type(withdrawn.event) is LegacyVerdictRecorded:
                self.bare_verdicts[item.rubric, withdrawn.event.rater, False] -= 1

    def _version_if_changed(
        self, judge_key: _JudgeKey, event: versions.JudgeRating, revision: Revision, under: int
    ) -> Version | None:
        call = event.provenance
        # The id takes 0 and 0.0 for one setting, but the row keeps the latest as it was given.
        setup = versions.id_of_rating(event), under, call and repr(call.settings)
        if self._setups.get(judge_key) == setup:
            return None
        self._setups[judge_key] = setup
        return versions.version_of(event, revision.versions[under - 1])


def key_of(rubric: str, name: str, trial: bool) -> str:
    return pack_names([rubric, "trial" if trial else "judge", name])


def version_in(row: JudgeRow | None) -> Version | None:
    return Version.model_validate_json(row.version) if row and row.version else None


def tracking_in(row: CertificateRow) -> Tracking:
    return _TRACKING.validate_json(row.tracking)


def absence_in(row: AbsenceRow) -> Absence:
    return _ABSENCE.validate_json(row.absence)


def absence_at(store: Store, row: CertificateRow, position: int) -> Absence | None:
    if (present := tracking_in(row).absence) and present.lapse.position <= position:
        return present
    then: Where = {
        "certificate": row.key,
        "position": Below(position + 1),
        "ended_at": Above(position),
    }
    return next(map(absence_in, store.select(ABSENCES, then)), None)


def with_tracking(row: CertificateRow, tracking: Tracking) -> CertificateRow:
    return row._replace(tracking=_TRACKING.dump_json(tracking).decode())


class Tracker(InOrder):
    """Keeps each judge's version, and each certificate's `Tracking`, up to date."""

    tables = (JUDGES, STINTS, CERTIFICATES, ABSENCES)
    notes = _Ratings

    def __init__(self, store: Store, governance: Governance) -> None:
        super().__init__(store, governance)
        self._waiting = _Ratings()
        self._ended: list[AbsenceRow] = []

    def take(self, notes: _Ratings) -> None:
        for judge_key, rated in notes.by.items():
            self._waiting.by[judge_key] += rated
        self._waiting.bare_verdicts.update(notes.bare_verdicts)

    def flush(self) -> None:
        waiting, self._waiting = self._waiting, _Ratings()
        keys = {
            key_of(*judge_key): judge_key for judge_key in [*waiting.by, *waiting.bare_verdicts]
        }
        stored, changed = self.store.get(JUDGES, [*keys]), []
        for key, judge_key in keys.items():
            row = stored.get(key) or JudgeRow(key, *judge_key, None)
            row = row._replace(bare_verdicts=row.bare_verdicts + waiting.bare_verdicts[judge_key])
            if (row := self._follow(row, waiting.by[judge_key])) != stored.get(key):
                changed.append(row)
        self.store.put(JUDGES, changed)
        self.store.put(ABSENCES, self._ended)
        self._ended = []

    def _follow(self, judge: JudgeRow, notes: list[_Rated | _Withdrawn]) -> JudgeRow:
        where = {"rubric": judge.rubric, "judge": judge.name}
        rows = self.store.select(CERTIFICATES, where) if judge.certified else []
        live = [(row, tracking) for row in rows if not (tracking := tracking_in(row)).is_over]
        stints, latest = Stints(self.store, judge.key, judge.last_stint), version_in(judge)
        for note in notes:
            if isinstance(note, _Withdrawn):
                before, latest = latest, stints.withdraw(note.rated_at)
                version = latest if latest != before else None
            else:
                version, latest = note.version, note.version or latest
                if not judge.trial:
                    stints.add(version, note.position)
            for row, tracking in live:
                if version:
                    self._see_version(row, tracking, version, note.position)
                if isinstance(note, _Withdrawn):
                    tracking.see_withdrawal(note.rated_at, note.position)
                elif note.verdict:
                    tracking.see_verdict(note.verdict == "approved", note.tags, note.position)
        stints.save()
        self.store.put(CERTIFICATES, [with_tracking(*each) for each in live])
        packed = latest.model_dump_json() if latest else None
        return judge._replace(version=packed, last_stint=stints.last_start)

    def _see_version(
        self, row: CertificateRow, tracking: Tracking, version: Version, position: int
    ) -> None:
        if ended := tracking.see_version(version, position):
            began, packed = ended.lapse.position, _ABSENCE.dump_json(ended).decode()
            self._ended.append(AbsenceRow(f"{row.key}/{began}", row.key, began, position, packed))

    def govern(self, record: Record[Any]) -> None:
        # The drift monitors flush on a closing too, and then read these rows.
        tracked = JudgeCertified | CertificateRetested | RubricAdopted
        if not isinstance(event := record.event, tracked | AlertsClosed):
            return
        self.flush()
        if isinstance(event, JudgeCertified):
            self._certify(record)
        elif isinstance(event, CertificateRetested):
            [row] = self.store.get(CERTIFICATES, [str(event.certificate)]).values()
            (tracking := tracking_in(row)).restore(record)
            self.store.put(CERTIFICATES, [with_tracking(row, tracking)])
        elif isinstance(event, RubricAdopted) and event.version > 1:
            self._adopt(self.governance.rubrics[event.rubric.name][-1], record)

    def _certify(self, record: Record[JudgeCertified]) -> None:
        rubric, name = record.event.rubric, record.event.rater
        key = key_of(rubric, name, False)
        judge = self.store.get(JUDGES, [key]).get(key) or JudgeRow(key, rubric, name, False, None)
        self.store.put(JUDGES, [judge._replace(certified=True)])
        row = CertificateRow(str(record.position), rubric, name, record.position, "")
        self.store.put(CERTIFICATES, [with_tracking(row, tracking_of(record, version_in(judge)))])

    def _adopt(self, scorer: Scorer, record: Record[RubricAdopted]) -> None:
        """Follow a new rubric version. Earlier ratings keep their wording, but take its rule."""
        rule, where = {"rule": versions.rule_of(scorer)}, {"rubric": scorer.rubric.name}
        for judge in [] if record.event.from_now else self.store.select(JUDGES, where):
            if not judge.trial and (version := version_in(judge)):
                moved = version.model_copy(update=rule).model_dump_json()
                self.store.put(JUDGES, [judge._replace(version=moved)])
                stints = Stints(self.store, judge.key, judge.last_stint)
                stints.move_to(rule["rule"])
                stints.save()
        for row in self.store.select(CERTIFICATES, where):
            if not (tracking := tracking_in(row)).begun:
                continue
            adopted = tracking.version.model_copy(
                update=rule | {"wording": versions.wording_of(scorer)}
            )
            # Going back to the certified rubric ends an absence unless another model answers.
            [judge] = self.store.get(JUDGES, [key_of(row.rubric, row.judge, False)]).values()
            if not tracking.absence or version_in(judge) == adopted:
                self._see_version(row, tracking, adopted, record.position)
                self.store.put(CERTIFICATES, [with_tracking(row, tracking)])
