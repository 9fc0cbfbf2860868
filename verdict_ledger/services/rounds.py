"""`Ledger`'s methods for rounds."""

from collections.abc import Sequence

from verdict_ledger.core.arguments import check_choice, optional_reason
from verdict_ledger.core.as_of import AsOf
from verdict_ledger.core.progress import Progress
from verdict_ledger.core.service import Service
from verdict_ledger.core.view import LedgerView
from verdict_ledger.domain import limits
from verdict_ledger.domain.errors import NotFound, Refused
from verdict_ledger.domain.handles import handle_key, spelling_among
from verdict_ledger.domain.items.state import FIND_OR_ADD, stream_of
from verdict_ledger.domain.items.tags import Wanted
from verdict_ledger.domain.judges.trials import check_approval_rule
from verdict_ledger.domain.rounds.decide import (
    Candidates,
    OpenRound,
    check_as_counted,
    check_round,
    open_round,
)
from verdict_ledger.domain.rounds.events import ROUND_STREAMS, RoundClosed
from verdict_ledger.domain.rubrics.model import Status
from verdict_ledger.domain.rubrics.scoring import VERDICTS
from verdict_ledger.domain.text import clean_handle, clean_id
from verdict_ledger.projections.cards.table import CARDS
from verdict_ledger.projections.cards.tags import checked_where
from verdict_ledger.projections.engine.packing import with_tags
from verdict_ledger.projections.engine.store import AnyOf, Where
from verdict_ledger.projections.judges.subject import Subject, judge_in_force, judges_of
from verdict_ledger.projections.judges.table import JUDGED, item_id_in
from verdict_ledger.projections.rounds.report import Round, round_view
from verdict_ledger.projections.rounds.table import rounds_of


class Rounds(Service):
    def open_round(
        self,
        name: str,
        *,
        rubric: str,
        items: Sequence[str] = (),
        where: Wanted | None = None,
        status: Status | None = None,
        sample: int | None = None,
        balance: str | None = None,
        raters: Sequence[str] = (),
        ratings: int | None = None,
        again: bool = False,
        reason: str | None = None,
        seen: int | None = None,
        progress: Progress | None = None,
    ) -> Round:
        """Open a round: a recorded set of items that raters get before any others.

        `items`, `where` and `status` choose the items, which are the round's frame. With none of
        them, the frame is all of the rubric's items.

        Args:
            name: The round's name, which can be used only once in a ledger.
            rubric: The name of the rubric whose items it takes.
            items: Only the items with these ids.
            where: Only items with these tags, such as `{"topic": "sleep"}`.
            status: Only items with this status: "pending", "scored", "approved", "rejected" or
                "disputed".
            sample: How many items to draw at random from the frame. The default takes them all.
            balance: A judge's name. Half of the sample is drawn from the approvals of its latest
                version, and half from the rejections. It needs `sample`.
            raters: Only these people get its items first, and only their ratings count towards it.
                The default is anyone.
            ratings: How many people must rate each item. The default is as many as the rubric
                needs, and at least 1.
            again: Start a revision of each item on the same content, so that it is rated afresh. It
                does not go with `sample`.
            reason: What the round is for.
            seen: A position. The round is refused if its frame has an item that it would not have
                had then.
            progress: Called with how much is done and the total, as the work goes on.
        """
        check_choice("status", status, Status)
        name, reason = clean_id(name, "round", limits.NAME_CHARACTERS), optional_reason(reason)
        ids = [clean_id(item, "item") for item in ([items] if isinstance(items, str) else items)]
        names = [
            clean_handle(n, "raters")
            for n in (raters.split(",") if isinstance(raters, str) else raters)
        ]
        with self._session.writing() as work:
            now, judge = work.view, None
            scorer = now.versions(rubric)[-1]
            if balance is not None:
                check_approval_rule(scorer.rubric)
                judge = judge_in_force(now.store, rubric, balance)
            command = OpenRound(
                name=name,
                rubric=rubric,
                items=ids,
                where=checked_where(now.store, rubric, where),
                status=status,
                sample=sample,
                balance=judge.judge if judge else None,
                raters=[*{handle_key(n): work.names.spelt(n) for n in names}.values()],
                ratings=ratings,
                again=again,
                reason=reason,
            )
            check_round(command, [row.key for row in rounds_of(now.store)])
            judges = judges_of(now.store, rubric)
            for rater in [rater for rater in command.raters if spelling_among(rater, judges)]:
                raise Refused(f"{rater!r} is a judge, and a round's raters are people.")
            frame, root = _frame(now, command, judge), now.log.frontier().root()
            if seen is not None:
                check_as_counted(frame, _frame(now.at(seen), command, judge))
            chosen = Candidates(frame, root, scorer.policy, bool(judges), judge.id if judge else "")
            work.record(open_round(command, chosen), progress)
            work.flush()
            return _read_round(work.view, name)

    def close_round(self, name: str) -> Round:
        """Stop offering a round's items first. It stays in the list, and can still be measured.

        Args:
            name: The round's name.
        """
        with self._session.writing() as work:
            opened, *closed = work.view.round(name)
            if not closed:
                work.append(opened.originator_id, RoundClosed(round=opened.event.round))
                work.flush()
            return _read_round(work.view, name)

    def round(self, name: str, *, as_of: AsOf = None) -> Round:
        """One round, with its items and how many of them are done.

        Args:
            name: The round's name.
            as_of: A position, time or date to answer as of. The default is now.
        """
        with self._session.reading(as_of) as now:
            return _read_round(now, name)

    def rounds(self, *, rubric: str | None = None, as_of: AsOf = None) -> list[Round]:
        """Every round, open or closed, in the order of opening.

        Args:
            rubric: Only the rounds of this rubric.
            as_of: A position, time or date to answer as of. The default is now.
        """
        with self._session.reading(as_of) as now:
            now.check_rubric(rubric)
            streams = [ROUND_STREAMS + row.key for row in rounds_of(now.store, rubric)]
            return [round_view(now.store, now.log.streams([stream])) for stream in streams]


def _read_round(now: LedgerView, name: str) -> Round:
    return round_view(now.store, now.round(name))


def _frame(now: LedgerView, command: OpenRound, judge: Subject | None) -> dict[str, str | None]:
    """The ids that the command chooses, each with the judge's verdict if it is to be balanced."""
    rubric, streams = command.rubric, [stream_of(command.rubric, item) for item in command.items]
    where: Where = {"rubric": rubric, "key": AnyOf(streams) if streams else None}
    known = {item for (item,) in now.store.tally(CARDS, ("item",), where)} if streams else set()
    for item in [item for item in command.items if item not in known]:
        raise NotFound(f"There is no item {item!r} under rubric {rubric!r}." + FIND_OR_ADD)
    where = {**where, "tags": with_tags(command.where)}
    chosen = {
        item for (item,) in now.store.tally(CARDS, ("item",), {**where, "status": command.status})
    }
    if judge is None:
        return dict.fromkeys(chosen)
    answers = {
        item_id_in(key): judge.answer(verdicts)
        for key, verdicts in now.store.tally(JUDGED, ("key", "verdicts"), where)
    }
    return {item: answers[item] for item in chosen if answers.get(item) in VERDICTS}
