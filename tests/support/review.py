"""A whole review with no database, for tests of the rules that span items."""

from dataclasses import replace

from verdict_ledger import Alert, Content, Rate, Reconcile, Submit
from verdict_ledger.domain.decision import Sweep, SweepTotals
from verdict_ledger.domain.drift.alerts import AlertsClosed
from verdict_ledger.domain.governance import Governance
from verdict_ledger.domain.items import decide as items
from verdict_ledger.domain.items.state import stream_of
from verdict_ledger.domain.items.status import status_of
from verdict_ledger.domain.record import Record
from verdict_ledger.domain.rubrics import adoption
from verdict_ledger.domain.rubrics.parsing import parse_rubric
from verdict_ledger.domain.senate import commands, rulings
from verdict_ledger.domain.senate import decide as senate_rules
from verdict_ledger.domain.senate import state as senate
from verdict_ledger.domain.senate.events import SENATE_STREAM
from verdict_ledger.domain.senate.opening import request_to_open
from verdict_ledger.projections.engine.fold import Fold

RUBRIC = """
name = "r"
[dimensions.grade]
type = "ordinal"
labels = [1, 2, 3]
[approve]
grade = 2
"""


class Review:
    def __init__(self, *members, rubric=RUBRIC):
        self.governance, self.senate = Governance(), senate.Senate()
        self.fold, self.position, self.alerts = Fold(self.governance), 0, []
        self.adopt(rubric)
        for member in members:
            self.ask(commands.Seat(member))

    def rate(self, item, **grades):
        if stream_of("r", item) not in self.fold.items:
            self.on_item(Submit(rubric="r", item=item, content=Content(text=item)))
        for rater, grade in grades.items():
            self.on_item(Rate(rubric="r", item=item, rater=rater, scores={"grade": grade}))

    def reconcile(self, item, verdict, by="lead"):
        self.on_item(Reconcile(rubric="r", item=item, verdict=verdict, reason="Agreed"), by)

    def onset(self, *raters, shifted=None):
        """An alert whose onset is the next event."""
        start, name = self.position + 1, f"alert-{len(self.alerts) + 1}"
        where = (name, "drift", "r", 1, list(raters), "grade", 9, 5, start + 9, start)
        self.alerts.append(Alert(*where, 1e4, "both", shifted, 0.8, 0.4, [], True, [], []))
        return name

    def adopt(self, text, **options):
        revisions = [item.latest for item in self.fold.items.values()]
        use = adoption.InUse(
            any(revision.raters for revision in revisions),
            {revision.rating_version for revision in revisions},
        )
        command = adoption.Adopt(parse_rubric(text), "For a test", **options)
        return self._record(adoption.decide(self.governance, command, self.senate, use))

    def ask(self, command):
        """The names of the events that a command to the Senate gives."""
        raters = {name for item in self.fold.items.values() for name in item.latest.raters}
        facts = senate_rules.SenateFacts(self.alerts, self.governance.suspended, raters)
        by = getattr(command, "by", "lead")
        names = self._record(senate_rules.decide(self.senate, command, facts), by)
        for case in self.senate.open_cases:
            names += self._record(
                rulings.count_votes(self.senate, case, self.governance, self.alerts), by
            )
        return names

    def propose(self, motion, *alerts, **fields):
        """In a new case, on alerts or on a closed case. It returns the new one."""
        self.ask(request_to_open(alerts, None, None))
        case = self.senate.open_cases[-1]
        self.ask(commands.Propose(case.id, case.opened.event.electorate[0], motion, **fields))
        return case

    def carry(self, motion, *alerts, **fields):
        return self.vote_through(self.propose(motion, *alerts, **fields))

    def vote_through(self, case):
        voters = case.pending.electorate[: case.pending.needed]
        return [self.ask(commands.Vote(case.id, voter, True)) for voter in voters][-1]

    @property
    def flagged(self):
        return [i.id for i in self.fold.items.values() if "manual" in i.latest.open_flags]

    @property
    def statuses(self):
        return {item.id: status_of(item.latest) for item in self.fold.items.values()}

    def _record(self, decision, by="lead"):
        names = []
        for part in decision:
            if not isinstance(part, Sweep):
                names.append(self._apply(*part, by))
                continue
            for item in self.fold.items.values():
                if item.changed_at >= part.since:
                    events = part.events_for(item, SweepTotals())
                    names += [self._apply(item.stream, event) for event in events]
        return names

    def on_item(self, command, by="lead"):
        item = self.fold.item(stream_of("r", command.item))
        self._apply(item.stream, items.decide(item, command, self.governance, by=by), by)
        for consequence in items.consequences(item.latest):
            self._apply(item.stream, consequence)

    def item(self, name):
        return self.fold.items[stream_of("r", name)]

    def _apply(self, stream, event, by="lead"):
        self.position += 1
        record = Record(stream, 0, self.position, event, by, "test", "2026-03-01T12:00:00Z")
        if stream == SENATE_STREAM:
            senate.evolve(self.senate, record)
        if isinstance(event, AlertsClosed):
            closed = {a.id: replace(a, open=False, closed_at=self.position) for a in event.alerts}
            self.alerts = [closed.get(alert.id, alert) for alert in self.alerts]
        self.fold.apply(record)
        return event.topic.rpartition(".")[0]
