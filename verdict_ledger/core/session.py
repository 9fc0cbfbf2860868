"""A database, who is acting on it, and their transactions."""

import getpass
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime

from verdict_ledger.adapters.postgres.database import Database
from verdict_ledger.adapters.postgres.log import Log
from verdict_ledger.adapters.postgres.settings import lift_time_limits
from verdict_ledger.core.as_of import AsOf
from verdict_ledger.core.catch_up import catch_up, catch_up_if_far_behind
from verdict_ledger.core.unit_of_work import Actor, UnitOfWork
from verdict_ledger.core.view import LedgerView
from verdict_ledger.domain.errors import InvalidInput
from verdict_ledger.domain.record import timestamp
from verdict_ledger.domain.remedies import Message, Option, remedy
from verdict_ledger.domain.text import clean_handle


@dataclass(frozen=True)
class Session:
    database: Database
    # None for the login name.
    given_name: str | None
    channel: str
    # None for the database server's.
    clock: Callable[[], datetime] | None

    @property
    def by(self) -> str:
        try:
            name = getpass.getuser() if self.given_name is None else self.given_name
            return clean_handle(name, "the name")
        except InvalidInput as error:
            raise InvalidInput(Message(Option("by"), ": ", error.message), "by") from None
        except (KeyError, OSError):
            how = remedy("Say who acts with ", Option("by"), ".")
            raise InvalidInput("There is no login name." + how, "by") from None

    @contextmanager
    def reading(self, as_of: AsOf = None) -> Iterator[LedgerView]:
        with self.database.reading() as log:
            view = LedgerView(log)
            yield view.at(as_of)
        view.save_tail(self.database)

    @contextmanager
    def writing(self, *, catching_up: bool = True) -> Iterator[UnitOfWork]:
        """A transaction under the write lock, which commits when the block ends.

        `catching_up` is false for a caller that catches the monitors up itself.
        """
        actor = Actor(self.by, clean_handle(self.channel, "channel"))
        with self.database.writing(actor.by) as log:
            work = UnitOfWork(log, actor, self.now(log), self.database.application.recorder)
            yield work
            work.flush()
        work.view.save_tail(self.database)
        if catching_up:
            catch_up_if_far_behind(self.database, work.view.log)

    @contextmanager
    def governing(self) -> Iterator[UnitOfWork]:
        """`writing`, for a decision that reads alerts or lapses.

        It catches up first, so that little is left to fold while others wait for the lock.
        """
        catch_up(self.database)
        with self.writing() as work:
            yield work

    @contextmanager
    def rehearsing(self) -> Iterator[UnitOfWork]:
        """A unit of work that decides commands, but takes no lock and writes nothing."""
        with self.database.reading() as log:
            lift_time_limits(log.connection)
            yield UnitOfWork(log, Actor(self.by, self.channel), self.now(log), None)

    def now(self, log: Log) -> str:
        """The time to record. It is the server's, unless the caller gave a clock.

        Times never run backwards, so one client's fast clock would misdate every later event.
        """
        return timestamp(self.clock() if self.clock else log.server_time)
