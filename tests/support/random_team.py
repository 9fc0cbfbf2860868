"""A team that does anything a ledger offers, at random, and checks each step as it goes."""

from collections import Counter
from copy import deepcopy
from itertools import count

from tests.support.random_rubrics import first_rubric, next_rubric, values_of
from verdict_ledger import (
    Content,
    LedgerError,
    RaiseFlag,
    Rate,
    Reconcile,
    RecordFailure,
    Retract,
    StoreError,
    Submit,
    Tag,
)
from verdict_ledger.domain.items.commands import RecordLegacyVerdict
from verdict_ledger.domain.rubrics.parsing import checked_rubric

RUBRIC = "review"
RATERS = ("ann", "bob", "judge")
MEMBERS = ("m1", "m2", "m3", "ann")
MOTIONS = ("dismiss", "recalibrate", "reopen", "redo", "suspend", "reinstate", "amend")
VERDICTS = ("approved", "rejected")


class Team:
    def __init__(self, ledger, chance, first=None):
        self.ledger, self.chance = ledger, chance
        self.versions = [first or first_rubric(chance, RUBRIC)]
        self.items = []
        # The rubric that each case was last asked to adopt.
        self.amendments = {}
        ledger.adopt(_checked(self.versions[0]), reason="To start from")
        self.rate_new_items(50)

    def step(self):
        weights = {
            self.rate_new_items: 3,
            self.work_on_an_item: 6,
            self.change_the_rubric: 5,
            self.hear_a_case: 3,
            self.change_seats: 0.5,
            self.acknowledge: 0.7,
        }
        self.chance.choices(list(weights), list(weights.values()))[0]()

    def attempt(self, command, *arguments, **options):
        """Its result, or None if it was refused, which must leave the log as it was."""
        position = self.ledger.position()
        try:
            return command(*arguments, **options)
        except StoreError:
            raise
        except LedgerError:
            assert self.ledger.position() == position
            return None

    def rate_new_items(self, count=None):
        """Now and then so many, with so little agreement, that a monitor alerts."""
        chance, commands = self.chance, []
        suspended = self.ledger.senate().suspended
        raters = [name for name in chance.choice([RATERS[:2], RATERS]) if name not in suspended]
        for _ in range(count or chance.choice([2, 2, 2, 2, 50])):
            self.items.append(f"i{len(self.items)}")
            about = {"rubric": RUBRIC, "item": self.items[-1]}
            commands.append(Submit(**about, content=Content(text="First", requirement="Sub-1")))
            commands += [
                self._rating(about, name, self.versions[-1])
                for name in raters
                if chance.random() < 0.93
            ]
        self.ledger.record(commands)

    def work_on_an_item(self):
        chance = self.chance
        card = self.ledger.card(chance.choice(self.items[:6] + self.items[-2:]))
        version = self.versions[(card.needs_rerating or card.rubric_version) - 1]
        for _ in range(4):
            count = chance.choice([1, 1, 2])
            commands = [self._command(card.item, version) for _ in range(count)]
            self.attempt(self.ledger.record, commands)

    def _command(self, item, version):
        chance, about = self.chance, {"rubric": RUBRIC, "item": item}
        if chance.random() < 0.06:
            return Submit(**about, content=Content(text=f"Wording {chance.randrange(3)}"))
        about["revision"] = chance.choice([None] * 6 + [1])
        rater, verdict, scores = (
            chance.choice(RATERS),
            chance.choice(VERDICTS),
            self._scores(version),
        )
        if chance.random() < 0.5:
            return self._rating(about, rater, version)
        return chance.choice(
            [
                Retract(**about, rater=rater, reason="A slip"),
                RaiseFlag(**about, reason="A doubt"),
                Reconcile(**about, reason="Agreed", verdict=verdict),
                Reconcile(**about, reason="Agreed", scores=scores),
                Reconcile(**about, reason="Agreed", scores=scores, verdict=verdict),
                RecordLegacyVerdict(
                    **about, rater=chance.choice(["judge", "old"]), verdict=verdict
                ),
                RecordFailure(**about, rater="judge", failure="no_reply", detail="Timed out"),
            ]
        )

    def _scores(self, version):
        chance, specs = self.chance, list(version["dimensions"].items())
        if chance.random() < 0.15:
            specs = chance.sample(specs, chance.randint(1, len(specs)))
        return {
            name: chance.choice([*values_of(spec), *spec.get("not_applicable", ())])
            for name, spec in specs
        }

    def _rating(self, about, rater, version):
        fields = {"rater": rater, "scores": self._scores(version)}
        if rater == "judge":
            fields |= {"kind": "judge", "model": self.chance.choice(["small", "large"])}
            fields["stated_verdict"] = self.chance.choice([None, None, *VERDICTS])
        return Rate(**about, **fields)

    def change_the_rubric(self):
        data, from_now = next_rubric(self.chance, self.versions), self.chance.random() < 0.25
        if self.chance.random() < 0.15:
            self.hear_a_case("amend")
            return
        self._usually_dissolve()
        options = {"reason": "Better", "from_now": from_now}
        self._adopting(data, from_now, self.ledger.adopt, _checked(data), **options)

    def _usually_dissolve(self):
        """A seated Senate refuses adoptions and acknowledgements."""
        for member in self.ledger.senate().members if self.chance.random() < 0.8 else ():
            self.ledger.unseat(member)

    def _adopting(self, data, from_now, command, /, *arguments, **options):
        """Run a command that may adopt a rubric, and hold the outcome against the replay."""
        ledger = self.ledger
        position, before, replay = (
            ledger.position(),
            ledger.cards(rubric=RUBRIC),
            ledger.replay(_checked(data)),
        )
        assert ledger.position() == position
        result = self.attempt(command, *arguments, **options)
        if ledger.rubric(RUBRIC).version > len(self.versions):
            self.versions.append(data)
        elif getattr(result, "recorded", True):
            return result
        after = ledger.cards(rubric=RUBRIC)
        if from_now:
            assert after == before
            return result
        assert [(f.item, f.before, f.after, f.composite_after) for f in replay.flips] == [
            (old.item, old.status, new.status, new.composite)
            for old, new in zip(before, after, strict=True)
            if old.status != new.status
        ]
        assert replay.needs_rerating == [card.item for card in after if card.needs_rerating]
        assert replay.after == Counter(card.status for card in after)
        if ledger.position() > position:
            recorded = Counter(entry.type for entry in ledger.log(after=position))
            assert replay.flags_raised == recorded["flag.raised.v1"]
            assert replay.flags_closed == recorded["flag.closed.v1"]
        return result

    def change_seats(self):
        change = self.chance.choice([self.ledger.seat, self.ledger.unseat])
        self.attempt(change, self.chance.choice(MEMBERS))

    def acknowledge(self):
        if alerts := self._open_alerts():
            self._usually_dissolve()
            self.attempt(self.ledger.acknowledge, self.chance.choice(alerts), reason="Seen")

    def _open_alerts(self):
        return [alert.id for alert in self.ledger.drift().alerts if alert.open]

    def hear_a_case(self, motion=None):
        """Some cases are left open, and some motions half voted on, while the work goes on."""
        chance, ledger, alerts = self.chance, self.ledger, self._open_alerts()
        if not ledger.senate().members:
            ledger.seat(*chance.sample(MEMBERS, chance.randint(2, 4)))
        senate = ledger.senate()
        case = chance.choice([None, *(case for case in senate.cases if case.open)])
        matters = alerts + [case.case for case in senate.cases if case.alerts and not case.open]
        case = case or self.attempt(ledger.open_case, *chance.sample(matters, min(1, len(matters))))
        if not case:
            return
        motion = motion or chance.choice(MOTIONS + ("reinstate",) * 3 * bool(senate.suspended))
        options, data = {}, next_rubric(chance, self.versions)
        if motion == "amend":
            options = {"rubric": _checked(data), "from_now": chance.random() < 0.25}
        elif motion in ("redo", "suspend"):
            options = {"rater": chance.choice([None, *RATERS])}
        proposer = ledger.acting_as(chance.choice(case.electorate))
        if self.attempt(proposer.propose, case.case, motion, **options):
            self.amendments[case.case] = (data, options["from_now"]) if motion == "amend" else None
        for member in chance.sample(case.electorate, len(case.electorate)):
            if chance.random() < 0.9 and self._vote(case.case, member):
                return

    def _vote(self, case, member):
        """Whether it closed the case."""
        vote = self.ledger.acting_as(member).vote, case, self.chance.random() < 0.9
        amendment = self.amendments.get(case)
        view = self._adopting(*amendment, *vote) if amendment else self.attempt(*vote)
        return view and not view.open


class WholeTeam(Team):
    """It also tags, audits, tries and certifies its judge, grades answers, and erases."""

    def __init__(self, ledger, chance):
        # It starts with verdicts, a judge and a case, so that every query has an answer at first.
        dimensions = {"depth": {"type": "ordinal", "labels": [1, 2, 3], "weight": 1}}
        first = {"name": RUBRIC, "dimensions": dimensions, "approve": {"depth": 2}, "policy": {}}
        super().__init__(ledger, chance, first)
        ratings = ({"rubric": RUBRIC, "item": item} for item in self.items)
        ledger.record(self._rating(about, "judge", first) for about in ratings)
        ledger.seat(*MEMBERS[:2])
        ledger.open_case(reason="A doubt")
        self.jobs = [self.tag, self.audit, self.try_a_judge, self.certify, self.answer, self.erase]
        for job in self.jobs:
            job()

    def step(self):
        super().step()
        if self.chance.random() < 0.5:
            self.chance.choice(self.jobs)()

    def tag(self):
        about = [{"rubric": RUBRIC, "item": item} for item in self.items]
        self.ledger.record(Tag(**one, tags={"arm": self.chance.choice("ab")}) for one in about)
        outputs = ({"system": ("old", "new")[n % 2], "input": str(n // 2)} for n in count())
        self.ledger.record(Tag(**one, tags=next(outputs)) for one in about)

    def audit(self):
        rounds = self.ledger.rounds()
        ways = [{"sample": 30}, {"sample": 20, "balance": "judge"}, {"raters": ["ann", "bob"]}]
        ways.append({"items": self.items[:3], "again": True})
        way = self.chance.choice(ways) if rounds else ways[0]
        self.attempt(self.ledger.open_round, f"round-{len(rounds)}", rubric=RUBRIC, **way)
        if rounds and self.chance.random() < 0.5:
            self.ledger.close_round(self.chance.choice(rounds).round)

    def try_a_judge(self):
        fields = {"rubric": RUBRIC, "rater": "judge", "model": "next", "trial": "tried"}
        ratings = [
            Rate(**fields, item=item, revision=1, scores=self._scores(self.versions[-1]))
            for item in self.chance.sample(self.items, 30)
        ]
        self.attempt(self.ledger.record, ratings)

    def certify(self):
        self.attempt(self.ledger.certify, RUBRIC, judge="judge", reason="It will do")

    def answer(self):
        chance, ledger = self.chance, self.ledger
        plan = chance.choice([[], ["Starch", "Water"]])
        ledger.submit(
            "answer", rubric="coverage", query="Why?", text=f"{chance.random()}", plan=plan
        )
        if chance.random() < 0.8:
            scores = {"answer_quality_score": chance.choice([0.3, 0.85, 1])}
            ledger.rate("answer", scores | {"plan_quality_score": 0.9} if plan else scores)
        facts = {chance.choice(["supported", "refuted"]): ["A fact"]}
        self.attempt(ledger.factuality, "answer", chance.choice([0.2, 0.9]), **facts)

    def erase(self):
        self.attempt(self.ledger.erase, self.chance.choice(self.items[:6]), reason="Private")

    def reword_from_now(self):
        for member in self.ledger.senate().members:
            self.ledger.unseat(member)
        self.versions.append(self.versions[-1] | {"description": "Other words"})
        self.ledger.adopt(_checked(self.versions[-1]), reason="Clearer", from_now=True)


def _checked(data):
    return checked_rubric(deepcopy(data))
