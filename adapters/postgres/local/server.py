"""A private PostgreSQL server in a folder. The first client starts it and the last stops it.

Three file locks say who is alive, and the kernel frees them however a process ends:
`control` is held to start or stop, `clients` is shared by all clients, and `server` is
inherited by the server's own processes.
"""

import fcntl
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from psycopg.conninfo import make_conninfo

from verdict_ledger.adapters.postgres.local.account import Account
from verdict_ledger.adapters.postgres.local.programs import find_programs
from verdict_ledger.domain.errors import StoreError
from verdict_ledger.domain.remedies import Option, remedy

USER = "vledger"
PORT = 5432
# Long enough for recovery after a crash in the middle of a large import.
START_STOP_SECONDS = 300
SETTINGS = {
    "listen_addresses": "",
    "port": PORT,
    "unix_socket_permissions": "0700",
    "fsync": "on",
    "shared_buffers": "256MB",
    "work_mem": "32MB",
    "max_wal_size": "2GB",
    "jit": "off",
    # A failed statement would otherwise copy users' text into the server's log.
    "log_min_error_statement": "panic",
    "log_checkpoints": "off",
}


def settings_for(platform: str) -> dict[str, object]:
    # On macOS the default method leaves a commit in the drive's cache, for a power cut to lose.
    # Linux has no such method, and PostgreSQL would refuse to start there.
    return SETTINGS | ({"wal_sync_method": "fsync_writethrough"} if platform == "darwin" else {})


class LocalServer:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.expanduser().resolve()
        self.data = self.folder / "postgres"
        self._clients: IO[str] | None = None
        self._process: subprocess.Popen[Any] | None = None

    def acquire(self) -> str:
        """Join the clients, start the server if need be, and return its connection string."""
        try:
            self._prepare_folder()
            with self._control():
                if self._clients is None:
                    self._clients = self._open("clients.lock")
                    fcntl.flock(self._clients, fcntl.LOCK_SH)
                if not self.data.exists():
                    self._create()
                socket = self._ensure_running()
        except OSError as error:
            raise StoreError(
                f"Cannot use {error.filename or self.folder} for the database: {error.strerror}."
                + remedy(
                    "Give ", Option("db"), " a folder that you can write to, or a PostgreSQL URL."
                )
            ) from error
        return make_conninfo(host=str(socket), port=PORT, user=USER, dbname="postgres")

    def release(self) -> None:
        """Leave the clients, and stop the server if no other client is left."""
        if self._clients is None:
            return
        clients, self._clients = self._clients, None
        # The folder may have been deleted meanwhile, and then the server ends by itself.
        with suppress(FileNotFoundError), clients, self._control():
            clients.close()
            if self._is_free("clients.lock"):
                self._stop()
        if self._process:
            self._process.poll()

    def empty_log(self) -> None:
        """Empty server.log after an erasure, since an error's details can quote a row."""
        with self._open("server.log") as log:
            log.truncate(0)

    def _prepare_folder(self) -> None:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.account = Account.for_data(self.data)
        if not self.data.exists():
            self.account.check_reach(self.folder.parent)
            # Only an empty folder is handed to the server's account. One that holds other things is
            # left alone.
            if self.folder.stat().st_uid == 0 and not any(self.folder.iterdir()):
                self.account.give(self.folder)

    def _open(self, name: str) -> IO[str]:
        flags = os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW | os.O_APPEND
        file = os.fdopen(os.open(self.folder / name, flags, 0o600), "a+", errors="replace")
        self.account.give(self.folder / name)
        return file

    @contextmanager
    def _control(self) -> Iterator[None]:
        with self._open("control.lock") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield

    def _is_free(self, name: str) -> bool:
        with self._open(name) as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                return False
            return True

    def _create(self) -> None:
        programs = find_programs()
        self.account.check_reach(self.folder)
        self.account.check_reach(programs)
        for abandoned in self.folder.glob("postgres.new-*"):
            shutil.rmtree(abandoned, ignore_errors=True)
        draft = Path(tempfile.mkdtemp(prefix="postgres.new-", dir=self.folder))
        self.account.give(draft)
        options = ["--auth=trust", "--encoding=UTF8", "--locale=C", "--data-checksums"]
        initdb = subprocess.run(
            [programs / "initdb", "-D", draft, "-U", USER, *options],
            capture_output=True,
            text=True,
            check=False,
            **self.account.process_options,
        )
        if initdb.returncode:
            raise StoreError(
                f"Could not create a database in {self.folder}: {initdb.stderr.strip()}"
            )
        draft.rename(self.data)

    def _pid_file(self) -> list[str]:
        """The lines of postmaster.pid, padded with empty ones.

        The process id is first, the socket's folder fifth and the status eighth.
        """
        try:
            lines = (self.data / "postmaster.pid").read_text().splitlines()
        except FileNotFoundError:
            lines = []
        return [line.strip() for line in lines] + [""] * 8

    def _ensure_running(self) -> Path:
        started = False
        for _ in tries(START_STOP_SECONDS, 0.004):
            pid_file = self._pid_file()
            if self._is_free("server.lock"):
                if started:
                    raise StoreError(
                        f"PostgreSQL did not start in {self.data}:\n{self._log_tail()}"
                    )
                self._start()
                started = True
            elif pid_file[7] == "ready":
                socket = Path(pid_file[4])
                if socket.exists():
                    self._check_private(socket)
                    return socket
                # Something cleaned the socket's folder away; a restart makes a new one.
                self._stop()
        raise StoreError(f"PostgreSQL did not start in {START_STOP_SECONDS} s. See its server.log.")

    def _check_private(self, socket: Path) -> None:
        status = socket.lstat()
        if status.st_uid != self.account.uid or status.st_mode & 0o077:
            raise StoreError(f"The socket folder {socket} is not private. Remove it and try again.")

    def _start(self) -> None:
        programs = find_programs(int((self.data / "PG_VERSION").read_text().split(".")[0]))
        self.account.check_reach(self.data)
        with self._open("server.lock") as lock, self._open("server.log") as log:
            fcntl.flock(lock, fcntl.LOCK_EX)
            self._clean_up_last_server(lock)
            log.truncate(0)
            # A socket's path is limited to about 100 bytes, so it cannot live with the data.
            socket = Path(tempfile.mkdtemp(prefix="vledger-", dir="/tmp"))
            self.account.give(socket)
            settings = settings_for(sys.platform) | {"unix_socket_directories": socket}
            flags = [f"--{name}={value}" for name, value in settings.items()]
            self._process = subprocess.Popen(
                [programs / "postgres", "-D", self.data, *flags],
                stdout=log,
                stderr=log,
                pass_fds=[lock.fileno()],
                start_new_session=True,
                **self.account.process_options,
            )
            lock.write(f"{self._process.pid} {socket.name}")

    def _clean_up_last_server(self, lock: IO[str]) -> None:
        """Tidy up after our last server. Its lock was free, so it cannot still be running."""
        lock.seek(0)
        pid, _, socket = lock.read().partition(" ")
        # Its process id may be in use again, which would keep PostgreSQL from starting.
        if pid and self._pid_file()[0] == pid:
            (self.data / "postmaster.pid").unlink()
        if socket.startswith("vledger-") and "/" not in socket:
            shutil.rmtree(Path("/tmp", socket), ignore_errors=True)
        lock.truncate(0)

    def _stop(self) -> None:
        asked = False
        for _ in tries(START_STOP_SECONDS, 0.004):
            if self._is_free("server.lock"):
                break
            if not asked and (pid := self._pid_file()[0]).isdigit():
                with suppress(ProcessLookupError):
                    os.kill(int(pid), signal.SIGINT)
                asked = True
        else:
            raise StoreError(
                f"PostgreSQL did not stop in {START_STOP_SECONDS} s. See its server.log."
            )
        with self._open("server.lock") as lock:
            self._clean_up_last_server(lock)

    def _log_tail(self) -> str:
        with self._open("server.log") as log:
            log.seek(0)
            tail = "".join(log.readlines()[-5:]).rstrip()
        # On a full disk the server cannot even write why it stopped.
        if shutil.disk_usage(self.folder).free < 2**20:
            return f"{tail}\nNo space left on its disk. Free some, and try again.".lstrip()
        return tail


def tries(seconds: float, pause: float = 0.05) -> Iterator[None]:
    """For a loop that tries at once, and again after each pause, until the time is up."""
    deadline = time.monotonic() + seconds
    yield
    while time.monotonic() < deadline:
        time.sleep(pause)
        yield
