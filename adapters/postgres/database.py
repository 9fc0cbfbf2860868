"""One ledger's connections and transactions."""

import logging
import re
import threading
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING, Any

import psycopg
from eventsourcing.persistence import PersistenceError
from eventsourcing.postgres import PostgresDatastore
from psycopg import Connection, sql
from psycopg.conninfo import conninfo_to_dict, make_conninfo
from psycopg.pq import TransactionStatus
from psycopg.rows import dict_row
from psycopg_pool import PoolTimeout

from verdict_ledger.adapters.postgres import failures, migrations, structure
from verdict_ledger.adapters.postgres.application import (
    CLEARED,
    WATCHER,
    LedgerApplication,
)
from verdict_ledger.adapters.postgres.local.programs import OLDEST_MAJOR
from verdict_ledger.adapters.postgres.log import PAGE, Log
from verdict_ledger.adapters.postgres.monitors import moving_monitors
from verdict_ledger.adapters.postgres.offers import Offers
from verdict_ledger.adapters.postgres.settings import (
    DURABLE,
    NO_STATEMENT_TIMEOUT,
    NOT_DURABLE,
    lift_time_limits,
)
from verdict_ledger.adapters.postgres.stream_cache import StreamCache
from verdict_ledger.adapters.postgres.write_lock import WriteLock
from verdict_ledger.domain.errors import DamagedLog, InvalidInput, StoreError, quoted
from verdict_ledger.domain.record import Record
from verdict_ledger.projections.engine.store import Table

if TYPE_CHECKING:
    from verdict_ledger.adapters.postgres.local.server import LocalServer

_LEDGER_NAME = re.compile(r"[A-Za-z0-9_][A-Za-z0-9_-]{0,49}")
_READ = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
# Each statement after the lock must see what its last holder committed.
_WRITE = "BEGIN ISOLATION LEVEL READ COMMITTED"
# A writer gets DURABLE from the statement that takes the lock. This is for writes with no lock.
_WRITE_DURABLY = f"{_WRITE}; SELECT {DURABLE}"
# An offer takes milliseconds, so only a suspended process keeps its turn for this long.
_OFFER_WAIT_SECONDS = 30

# The pool would log each failed attempt to standard error; we report the cause ourselves.
logging.getLogger("psycopg.pool").addHandler(logging.NullHandler())


class _Datastore(PostgresDatastore):
    def after_connect_func(self) -> Callable[[Connection[Any]], None]:
        """Only set autocommit. The stock function also switches off the role's idle time-out."""
        return lambda connection: connection.set_autocommit(True)


class Database:
    def __init__(
        self,
        location: str | PathLike[str] | None,
        ledger: str,
        reproject: Callable[[Log], None],
        wait_seconds: float,
    ) -> None:
        """`reproject` makes the projections anew after a migration, in its transaction.

        `wait_seconds` is how many seconds a writer waits for another.
        """
        if not _LEDGER_NAME.fullmatch(ledger):
            raise InvalidInput(
                f"{quoted(ledger)} cannot name a ledger. "
                "Use up to 50 letters, digits, hyphens and underscores.",
                "ledger",
            )
        # eventsourcing uses the schema's name unquoted, where a hyphen is a syntax error.
        self.schema = f"vledger_{ledger.replace('-', '$')}"
        self.ledger, self._reproject, self._wait_seconds = ledger, reproject, wait_seconds
        # No statement time-out, since a write may be a whole batch or adoption. The wait for the
        # lock has its own limit.
        self._lock = WriteLock(self.schema, wait_seconds, f"{DURABLE}, {NO_STATEMENT_TIMEOUT}")
        # Offers do not wait for the disk. Losing a hold in a crash costs little, and other raters
        # are waiting for the commit.
        self._offers_lock = WriteLock(f"{self.schema} offers", _OFFER_WAIT_SECONDS, NOT_DURABLE)
        self._up_to_date = False
        self._cache = StreamCache()
        # Whether a thread keeps the monitors caught up, so that writers need not.
        self.followed_in_background = False
        self._opening = threading.RLock()
        self._application: LedgerApplication | None = None
        self.server: LocalServer | None = None
        self.conninfo = fspath(location or "")
        if "://" in self.conninfo or re.match(r"(host|dbname|user|service)\s*=", self.conninfo):
            failures.check_url(self.conninfo)
        else:
            # Imported here because they need POSIX, and an auditor who only checks a receipt may be
            # on Windows.
            from verdict_ledger.adapters.postgres.local import account
            from verdict_ledger.adapters.postgres.local import server as local_server

            self.server = local_server.LocalServer(Path(location or account.default_folder()))

    def __reduce__(self) -> tuple[object, ...]:
        """A worker gets a copy that finds the same server, and never starts or stops it."""
        # The leading `user=` makes the copy read this as connection settings, and not as a folder.
        # The real `user` comes later, and overrides it.
        return Database, (
            f"user='' {self.conninfo}",
            self.ledger,
            self._reproject,
            self._wait_seconds,
        )

    @property
    def application(self) -> LedgerApplication:
        with self._opening:
            if self._application is None:
                self._reach_server()
                datastore = _Datastore(
                    "", "", "", "", "",
                    schema=self.schema,
                    originator_id_type="text",
                    max_overflow=15,
                    connect_timeout=30,
                )  # fmt: skip
                # The datastore takes no URL, so the pool is given one. It is a function because a
                # restarted private server has a new socket.
                datastore.pool.conninfo = lambda: self.conninfo
                datastore.pool.kwargs = {"row_factory": dict_row}
                # The pool doubles its pause between attempts, so after a long outage it would stay
                # away for as long again. Once it has given up, the next request makes it try anew.
                datastore.pool.reconnect_timeout = 10
                if not self.server:
                    # Behind a pooler, another client's prepared statement may have the same name.
                    datastore.pool.kwargs["prepare_threshold"] = None
                try:
                    self._application = LedgerApplication(datastore)
                except PersistenceError as error:
                    datastore.close()
                    raise failures.explained(error.__cause__ or error) from error
            return self._application

    def close(self) -> None:
        with self._opening:
            if self._application:
                self._application.recorder.datastore.close()
                self._application = None
            if self.server:
                self.server.release()

    def upgrade(self) -> bool:
        """Migrate the ledger if it is of an earlier release, and return whether it exists."""
        if not self._up_to_date:
            with self.transaction(_READ) as connection:
                version = migrations.known_version(connection, self.schema)
            if 0 < version < len(migrations.STEPS):
                with self.writing("a migration"):
                    pass
            self._up_to_date = version > 0
        return self._up_to_date

    @contextmanager
    def reading(self) -> Iterator[Log]:
        """One consistent view. A ledger that does not exist yet reads as empty."""
        exists = self.upgrade()
        with self.transaction(_READ) as connection:
            yield Log(connection, self.schema, exists=exists, cache=self._cache, snapshot=True)

    @contextmanager
    def examining(self) -> Iterator[Log]:
        """`reading`, for a ledger that may be damaged. It needs no table but the log."""
        with self.transaction(_READ) as connection:
            yield self.examined(connection, snapshot=True)

    def examined(self, connection: Connection[Any], *, snapshot: bool = False) -> Log:
        """The log of a ledger that may be damaged, in a transaction that is already open."""
        lift_time_limits(connection)
        if migrations.stored_version(connection, self.schema) == 0:
            return Log(connection, self.schema, exists=False)
        if cause := structure.unreadable_log(connection, self.schema):
            raise DamagedLog(f"{cause} Restore a backup into a new ledger.")
        tracked = structure.has_tracking(connection, self.schema)
        return Log(
            connection,
            self.schema,
            exists=True,
            tracked=tracked,
            has_texts=structure.has_texts(connection, self.schema),
            snapshot=snapshot,
        )

    @contextmanager
    def writing(self, writer: str) -> Iterator[Log]:
        """A transaction that holds the write lock. It first creates or migrates the ledger.

        `writer` is the name that is shown to other writers while they wait.
        """
        with self._lock.turn() as deadline, self.transaction(_WRITE) as connection:
            self._lock.take(connection, writer, deadline)
            version = (
                None if self._up_to_date else migrations.known_version(connection, self.schema)
            )
            if version is not None and version < len(migrations.STEPS):
                lift_time_limits(connection)
                migrations.migrate(connection, self.schema, version)
                self._reproject(Log(connection, self.schema, exists=True))
            yield Log(connection, self.schema, exists=True, cache=self._cache, appending=True)
            if version == 0 and not Log(connection, self.schema, exists=True).head:
                # Tables with no event in them would look like a log that someone has emptied.
                connection.rollback()
                return
        self._up_to_date = True
        if version and version < len(migrations.STEPS):
            logging.getLogger("verdict_ledger").warning(
                "This ledger's tables were upgraded for this release. Its events are unchanged, "
                "but earlier releases can no longer open it."
            )

    def move_monitors(
        self, start: int, end: int, rows: Mapping[Table[Any], Collection[Any]]
    ) -> None:
        """Store the monitors' rows, and move their position from `start` to `end`.

        It does nothing if another process has moved that position, or has it locked.
        """
        with self.transaction(moving_monitors(self.schema, start, end, rows)):
            pass

    def give_way(self) -> None:
        """Let waiting writers go first. A long job calls this between its batches."""
        with self.transaction(_READ) as connection:
            self._lock.give_way(connection)

    @contextmanager
    def offering(self, rater: str) -> Iterator[tuple[Log, Offers]]:
        """A transaction that holds the lock on offers of work, which is not the write lock.

        Writers of events go on meanwhile, so a projection's row may be newer than the given log.
        """
        exists = self.upgrade()
        with self._offers_lock.turn() as deadline, self.transaction(_WRITE) as connection:
            log = Log(connection, self.schema, exists=exists, cache=self._cache)
            offers = Offers(log)
            if offers.may_write():
                self._offers_lock.take(connection, rater, deadline)
                offers.writable = True
            yield log, offers

    def events_after(self, position: int) -> list[Record[Any]]:
        """A page of committed events, from eventsourcing's recorder and in no transaction."""
        if not self.upgrade():
            return []
        application = self.application
        try:
            page = application.recorder.select_notifications(position + 1, PAGE)
        except PersistenceError as error:
            raise failures.explained(error.__cause__ or error) from error
        return [application.mapper.to_domain_event(event) for event in page]

    def save_position(self, watcher: str, position: int) -> None:
        """Move a watcher's position forward. It has its own row, so no writer waits for this."""
        with self.transaction() as connection:
            self.application.recorder.save_position(connection, WATCHER + watcher, position)

    def clear(self, rewrites: Iterable[str], position: int) -> None:
        """Rid a private server's folder of the text that was erased up to a position."""
        from verdict_ledger.adapters.postgres.local.clearing import clear

        assert self.server is not None
        try:
            clear(self.server, self.conninfo, rewrites, self._wait_seconds)
        except (psycopg.Error, OSError) as error:
            raise StoreError(f"Clearing them failed: {failures.first_line(error)}.") from error
        with self.transaction() as connection:
            self.application.recorder.save_position(connection, CLEARED, position)

    @contextmanager
    def listening(self) -> Iterator[Callable[[], object]]:
        """Give a function that returns at the next commit, or after a second.

        The time limit is for a replica, which passes on no notifications.
        """
        channel = self.application.recorder.channel_name
        try:
            with psycopg.connect(self.conninfo, autocommit=True) as connection:
                if connection.info.parameter_status("in_hot_standby") != "on":
                    connection.execute(sql.SQL("LISTEN {}").format(sql.Identifier(channel)))
                yield lambda: list(connection.notifies(timeout=1, stop_after=1))
        except psycopg.Error as error:
            raise failures.explained(error) from error

    @contextmanager
    def locking(self, connection: Connection[Any], writer: str) -> Iterator[None]:
        """Take the lock part way through a transaction. It is held until that ends."""
        with self._lock.turn() as deadline:
            self._lock.take(connection, writer, deadline)
            yield

    @contextmanager
    def transaction(self, begin: str | sql.Composed = _WRITE_DURABLY) -> Iterator[Connection[Any]]:
        pool, committing = self.application.recorder.datastore.pool, False
        try:
            connection = self._begin(begin)
            try:
                yield connection
                committing = begin != _READ
                connection.commit()
            finally:
                if connection.info.transaction_status != TransactionStatus.IDLE:
                    _abandon(connection)
                pool.putconn(connection)
        except psycopg.Error as error:
            raise failures.explained(error, committing=committing) from error

    def _begin(self, begin: str | sql.Composed) -> Connection[Any]:
        """Begin a transaction, replacing once a connection that died while it was idle."""
        pool = self.application.recorder.datastore.pool
        for last_try in (False, True):
            try:
                connection = pool.getconn()
            except PoolTimeout:
                self._reach_server()
                raise
            try:
                connection.execute(begin, prepare=False)
                return connection
            except BaseException as error:
                connection.close()
                pool.putconn(connection)
                if last_try or not isinstance(error, psycopg.OperationalError):
                    raise
            self._reach_server()
            pool.check()
        raise AssertionError("unreachable")

    def _reach_server(self) -> None:
        """Connect once directly, because the pool hides why it fails behind a time-out."""
        with self._opening:
            conninfo = self.server.acquire() if self.server else self.conninfo
            defaults: dict[str, Any] = {"connect_timeout": 10, "application_name": "vledger"}
            settings = defaults | conninfo_to_dict(conninfo) | {"client_encoding": "UTF8"}
            self.conninfo = make_conninfo("", **settings)
            try:
                with psycopg.connect(self.conninfo) as connection:
                    major = connection.info.server_version // 10_000
                    encoding = connection.info.parameter_status("server_encoding")
            except psycopg.Error as error:
                raise failures.unreachable(error, self.conninfo) from None
        if major < OLDEST_MAJOR or encoding != "UTF8":
            raise StoreError(
                f"The ledger needs PostgreSQL {OLDEST_MAJOR} or later and a UTF8 database; "
                f"this is version {major} with encoding {encoding}."
            )


def is_transient(error: BaseException) -> bool:
    """Whether an error may be temporary: the server was lost or overloaded."""
    cause = error.__cause__ or error.__context__
    return isinstance(error, StoreError) and isinstance(cause, psycopg.OperationalError)


def _abandon(connection: Connection[Any]) -> None:
    try:
        connection.rollback()
    except psycopg.Error:
        connection.close()
