"""`Ledger`'s methods that list the imports, and withdraw one."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from os import PathLike, fspath
from typing import Any

from verdict_ledger.core.as_of import AsOf
from verdict_ledger.core.progress import Progress
from verdict_ledger.core.service import Service
from verdict_ledger.core.unit_of_work import UnitOfWork
from verdict_ledger.core.view import LedgerView
from verdict_ledger.domain.decision import Rule
from verdict_ledger.domain.errors import Conflict, InvalidInput, Refused, quoted
from verdict_ledger.domain.governance import Governance
from verdict_ledger.domain.imports.events import REPEATS_STREAM, WITHDRAWALS_STREAM, ImportWithdrawn
from verdict_ledger.domain.imports.searches import SEARCHES_STREAM
from verdict_ledger.domain.imports.sources import Imported, import_named
from verdict_ledger.domain.imports.withdrawing import ImportWithdrawalRule
from verdict_ledger.domain.items.state import ITEM_STREAMS, stream_of
from verdict_ledger.domain.record import Record
from verdict_ledger.domain.remedies import Option, remedy
from verdict_ledger.domain.research.catalogue import CATALOGUE_STREAM, ROWS_STREAMS, SOURCE_STREAMS
from verdict_ledger.domain.rubrics.stages import stages_before
from verdict_ledger.domain.text import check_reason, counted, listed
from verdict_ledger.projections.cards.table import CARDS
from verdict_ledger.projections.judges.standing import Certificate
from verdict_ledger.projections.papers.table import PAPERS
from verdict_ledger.projections.replay.report import Replay
from verdict_ledger.projections.reports.narration import LogEntry, log_entry
from verdict_ledger.projections.withdrawals.imports import ImportList, ListedImport, read_imports
from verdict_ledger.services.imports.blind import check_withdrawal
from verdict_ledger.services.taking_out import StatusChange, TakingOut, ids_by_rubric
from verdict_ledger.services.validation.withdrawn_labels import WithdrawnLabels


@dataclass(frozen=True, slots=True)
class WithdrawnImport:
    """What withdrawing an import changed or, in a dry run, would change.

    - `repeat`: True if the import had been withdrawn before. Nothing is then recorded.
    - `as_of`: The ledger's position when this was worked out. After a dry run, pass it as `seen`.
    - `items`: How many items leave the ledger's lists and counts.
    - `ratings`: How many ratings are withdrawn, including those among the later work.
    - `shared`: How many items keep the import's text, because another import brought them too.
    - `later_work`: What was recorded since on the items and revisions that only this import
      brought.
    - `run_again`: The later imports that skipped some of its rows as duplicates, or may have.
    - `retests`: The retests that lose answers.
    - `later_stages`: The stages in which to run `advance`, since an item there has lost its
      approval.
    - `certificates`: The certificates that lapse, because they counted the import's ratings.
    - `replays`: In a dry run, the effect on each rubric.
    - `blind`: True if this answer is for someone who rates blind. `ratings` is then None, `items`
      leaves out later stages, and the changes, later work, certificates and replays are empty.
      `has_later_work` still says whether there is any.
    """

    number: int
    files: list[str]
    dry_run: bool
    repeat: bool
    as_of: int
    items: int = 0
    ratings: int | None = 0
    shared: int = 0
    changes: list[StatusChange] = field(default_factory=list)
    later_work: list[LogEntry] = field(default_factory=list)
    run_again: list[ListedImport] = field(default_factory=list)
    retests: list[str] = field(default_factory=list)
    later_stages: list[str] = field(default_factory=list)
    certificates: list[Certificate] = field(default_factory=list)
    replays: list[Replay] = field(default_factory=list)
    has_later_work: bool = False
    blind: bool = False


class WithdrawingImports(Service):
    def imports(self, *, as_of: AsOf = None) -> ImportList:
        """List every import that recorded anything, oldest first.

        Args:
            as_of: A position, time or date to answer as of. The default is now.
        """
        with self._session.reading(as_of) as now:
            return ImportList([each for _, each in read_imports(now.store, now.withdrawals)])

    def withdraw_import(
        self,
        which: int | str | PathLike[str],
        *,
        reason: str,
        dry_run: bool = False,
        with_later_work: bool = False,
        seen: int | None = None,
        blind: bool = False,
        progress: Progress | None = None,
    ) -> WithdrawnImport:
        """Undo an import, in one transaction. Its events stay in the history.

        Statuses, lists and counts become what they would be without the import.

        Args:
            which: The import's number, or the name of one of its files.
            reason: Why, for whoever audits this later.
            dry_run: Report the effect, and record nothing.
            with_later_work: Also withdraw later work on the items and revisions that only this
                import brought. Without it, the withdrawal is refused if there is any such work.
            seen: The `as_of` of the dry run that you saw. The withdrawal is refused if the later
                work has changed since.
            blind: Reveal nothing of others' ratings, for someone who rates blind. Only an import
                that has no ratings can then be withdrawn.
            progress: Called with how much is done and the total, as the work goes on.
        """
        if isinstance(which, bool) or not isinstance(which, int | str | PathLike):
            raise InvalidInput(f"Give an import's number or file, not {quoted(which)}.", "which")
        name, reason = which if isinstance(which, int) else fspath(which), check_reason(reason)
        with self._session.rehearsing() if dry_run else self._session.governing() as work:
            # Another withdrawal since the dry run can change the later work too: it may leave this
            # import as the only source of an item that has older work on it.
            changed_at = max((record.position for record in work.view.withdrawals), default=0)
            whole = _withdraw(work, name, reason, dry_run, blind, progress)
            done = _while_blind(whole, work.governance) if blind else whole
            if whole.later_work and not dry_run:
                if not with_later_work:
                    raise _later_work_would_go(done)
                if seen is not None and max(changed_at, whole.later_work[-1].position) > seen:
                    raise Conflict("The later work has changed since you looked. Look again.")
            return done


def _withdraw(
    work: UnitOfWork,
    name: int | str,
    reason: str,
    dry_run: bool,
    blind: bool,
    progress: Progress | None,
) -> WithdrawnImport:
    now = work.view
    found = read_imports(now.store, now.withdrawals)
    imports = [each for each, _ in found]
    chosen = import_named(imports, name)
    done = WithdrawnImport(chosen.number, chosen.files, dry_run, chosen.withdrawn, now.position)
    if chosen.withdrawn:
        return done
    if blind:
        check_withdrawal(found[chosen.number - 1][1], now.governance)
    texts, repeated = _repeats(now)
    span = now.log.until(chosen.last)
    streams = {
        prefix: span.stream_names(prefix, chosen.first - 1)
        for prefix in (ITEM_STREAMS, SOURCE_STREAMS, ROWS_STREAMS)
    }
    described = span.streams(
        [CATALOGUE_STREAM, SEARCHES_STREAM, *streams[SOURCE_STREAMS], *streams[ROWS_STREAMS]]
    )
    ids, rubrics = ids_by_rubric(streams[ITEM_STREAMS]), found[chosen.number - 1][1].rubrics
    earlier = {each: stages_before(each, now.governance) for each in now.governance.rubrics}
    later_stages = [each for each in earlier if not set(earlier[each]).isdisjoint(rubrics)]
    # A merge or a split may have taken some of its events to another paper.
    for stage, item in now.store.tally(PAPERS, ("rubric", "item"), {"has_copies": True}):
        if stage in rubrics:
            ids.setdefault(stage, set()).add(item)
    for stage in later_stages:
        ids[stage] = set().union(*(ids.get(each, ()) for each in (stage, *earlier[stage])))
    rule = ImportWithdrawalRule(chosen, imports, texts, reason)
    labels = WithdrawnLabels(work, chosen.first)
    taking_out = TakingOut(work, labels.watching(rule), dry_run=dry_run)
    taking_out.go_through(ids, progress)
    withdrawn = ImportWithdrawn(
        number=chosen.number,
        files=chosen.files,
        reason=reason,
        rubrics=list(dict.fromkeys([*rubrics, *taking_out.items])),
        # A paper that leaves several stages counts once.
        items=len({change.item for change in taking_out.changes if change.after == "withdrawn"}),
        ratings=rule.ratings,
        compared=rule.compared or None,
        positions=[record.position for record in described if chosen.made(record)] or None,
    )
    work.append(WITHDRAWALS_STREAM, withdrawn)
    certificates = labels.lapse(reason)
    work.check_quotations()
    return replace(
        done,
        items=withdrawn.items,
        ratings=withdrawn.ratings,
        shared=rule.shared,
        changes=taking_out.changes,
        later_work=[log_entry(r) for r in sorted(rule.later_work, key=lambda r: r.position)],
        run_again=[
            each
            for later, each in found[chosen.number :]
            if not later.withdrawn and _may_repeat(later, chosen, repeated, each.rubrics, rubrics)
        ],
        has_later_work=bool(rule.later_work),
        later_stages=[
            each for each in later_stages if _lost_approval(now, each, taking_out.changes)
        ],
        retests=sorted(rule.retests),
        certificates=certificates,
        replays=taking_out.replays(f"Import {chosen.number} is withdrawn."),
    )


def withdrawals_since(now: LedgerView, position: int) -> list[Rule]:
    """For each import that was withdrawn after a position, in order, the rule that withdrew it."""
    if not (later := [record.event for record in now.withdrawals if record.position > position]):
        return []
    imports = [each for each, _ in read_imports(now.store, now.withdrawals)]
    texts = _repeats(now)[0]
    return [
        ImportWithdrawalRule(imports[event.number - 1], imports, texts, event.reason)
        for event in later
    ]


def _lost_approval(now: LedgerView, stage: str, changes: list[StatusChange]) -> bool:
    """Whether the stage holds an item that stays, but that the stage before no longer approves."""
    before = now.versions(stage)[-1].rubric.follows
    lost = (c for c in changes if (c.rubric, c.before) == (before, "approved"))
    streams = [stream_of(stage, change.item) for change in lost if change.after != "withdrawn"]
    return bool(now.store.get(CARDS, streams))


_ByImport = dict[int, list[Record[Any]]]


def _repeats(now: LedgerView) -> tuple[_ByImport, _ByImport]:
    """What each import skipped as duplicates, by `import_id`: its texts, and all of its rows.

    Each list holds an event from each earlier import that had recorded them.
    """
    events = [record.event for record in now.log.streams([REPEATS_STREAM])]
    positions = {position for event in events for position in (*event.texts, *event.others)}
    at = {record.position: record for record in now.log.at(sorted(positions))}
    texts: _ByImport = defaultdict(list)
    rows: _ByImport = defaultdict(list)
    for event in events:
        texts[event.import_id] += [at[position] for position in event.texts]
        rows[event.import_id] += [at[position] for position in (*event.texts, *event.others)]
    return texts, rows


def _may_repeat(
    later: Imported,
    chosen: Imported,
    repeated: _ByImport,
    later_rubrics: list[str],
    chosen_rubrics: list[str],
) -> bool:
    """Whether a later import skipped rows that the chosen one had recorded.

    Earlier releases did not record what an import skipped, so any of their imports under the same
    rubric may have.
    """
    if later.import_id is None:
        return not set(later_rubrics).isdisjoint(chosen_rubrics)
    return any(map(chosen.made, repeated.get(later.import_id, ())))


def _while_blind(done: WithdrawnImport, governance: Governance) -> WithdrawnImport:
    """The result for a blind rater.

    It lists what may be shown, so that a new field stays hidden.
    """
    left = (change.rubric for change in done.changes if change.after == "withdrawn")
    return WithdrawnImport(
        done.number,
        done.files,
        done.dry_run,
        done.repeat,
        done.as_of,
        # How many had reached a later stage would show how many were approved.
        items=sum(not stages_before(rubric, governance) for rubric in left),
        ratings=None,
        shared=done.shared,
        run_again=done.run_again,
        has_later_work=done.has_later_work,
        blind=True,
    )


def _later_work_would_go(done: WithdrawnImport) -> Refused:
    work, what = done.later_work, ""
    if work:
        items = list(dict.fromkeys(entry.item or "" for entry in work))
        people = list(dict.fromkeys(entry.data.get("rater") or entry.by for entry in work))
        what = (
            f": {counted(len(work), 'event')} on {counted(len(items), 'item')}, such as "
            f"{quoted(items[0])}, by {listed(people[:5])}"
        )
    return Refused(
        f"Later work would go with import {done.number}{what}. Nothing was recorded."
        + remedy("See it with ", Option("dry_run"), ".")
        + remedy("To withdraw it too, give ", Option("with_later_work"), ".")
    )


def check_not_withdrawn(now: LedgerView, import_id: int) -> None:
    """Stop an import that was withdrawn while recording. Its later rows could not be withdrawn."""
    for each, _ in read_imports(now.store, now.withdrawals):
        if each.import_id == import_id and each.withdrawn:
            raise Conflict(
                f"This import, number {each.number}, was withdrawn while it was being recorded. "
                "None of it counts."
            )
