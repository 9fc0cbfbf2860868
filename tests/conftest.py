import gc
import os
import shutil
import tempfile
import uuid
from pathlib import Path
from unittest.mock import patch

import psycopg
import pytest

from tests.support.basics import Cli, ForkedCli, InstalledCli, fixed_clock
from tests.support.model_server import ModelServer
from verdict_ledger import Ledger
from verdict_ledger.adapters.gc_tuning import collect_less_often
from verdict_ledger.adapters.postgres.database import Database
from verdict_ledger.adapters.postgres.local.server import SETTINGS, LocalServer
from verdict_ledger.adapters.rendering import charts

MEMORY_DISK = Path("/dev/shm")


def pytest_configure():
    collect_less_often()


def pytest_collection_finish():
    # The imported modules live to the end, so the garbage collector need not search them again.
    gc.freeze()


def reachable_folder(parent=None):
    """pytest's own folders are closed to the account that a server runs as under root."""
    folder = Path(tempfile.mkdtemp(prefix="vl-test-", dir=parent))
    folder.chmod(0o755)
    return folder


@pytest.fixture(autouse=True, scope="session")
def no_settings_from_outside(tmp_path_factory):
    for name in [name for name in os.environ if name.startswith(("VLEDGER_", "OPENAI_"))]:
        if not name.startswith("VLEDGER_TEST_"):
            del os.environ[name]
    os.environ["VLEDGER_KEYS"] = str(tmp_path_factory.mktemp("keys"))


@pytest.fixture(scope="session")
def url():
    """The server that most tests share. Tests of crashes and full disks start their own, on disk.

    Each new ledger makes dozens of files, which takes half the time if they are kept in memory.
    """
    has_room = MEMORY_DISK.is_dir() and shutil.disk_usage(MEMORY_DISK).free > 4 * 2**30
    folder = reachable_folder(MEMORY_DISK if has_room else None)
    server = LocalServer(folder / "server")
    with patch.dict(SETTINGS, fsync="off"):
        address = server.acquire()
    yield address
    server.release()
    shutil.rmtree(folder)


@pytest.fixture
def folder():
    folder = reachable_folder()
    yield folder
    shutil.rmtree(folder)


@pytest.fixture
def new_ledger(url):
    opened = []

    def make(name=None, **options):
        options = {"by": "lead", "clock": fixed_clock} | options
        opened.append(Ledger(url, name or f"t{uuid.uuid4().hex[:16]}", **options))
        return opened[-1]

    yield make
    for ledger in opened:
        ledger.close()


@pytest.fixture
def ledger(new_ledger):
    return new_ledger()


@pytest.fixture
def owner(url, ledger):
    """The table owner's own connection, with the ledger's schema first on its path."""
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(f'SET search_path = "vledger_{ledger.name}"')
        yield connection


@pytest.fixture
def cli(url, ledger):
    return Cli(url, ledger.name)


@pytest.fixture
def forked_cli(url, ledger):
    """The same, but each command has a process of its own."""
    return ForkedCli(url, ledger.name)


@pytest.fixture
def installed(url, ledger):
    """The same, but through the installed command, which starts with nothing loaded."""
    return InstalledCli(url, ledger.name)


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def connections_shared(url, ledger, monkeypatch):
    """For a test of many commands: they use this ledger's connections, and open no new ones."""
    own, connect = ledger._session.database, Database.application.fget

    def application(database):
        same = (database.conninfo, database.schema) == (url, own.schema)
        return connect(own if same else database)

    monkeypatch.setattr(Database, "application", property(application))


@pytest.fixture
def charts_drawn_once(monkeypatch):
    """For a test that asks for every page many times: a chart of equal figures is not redrawn."""

    draw, asked, drawn = charts.draw, [], []

    def draw_once(*arguments):
        if arguments not in asked:
            drawn.append(draw(*arguments))
            asked.append(arguments)
        return drawn[asked.index(arguments)]

    monkeypatch.setattr(charts, "draw", draw_once)


@pytest.fixture
def no_authorities(monkeypatch, tmp_path_factory):
    """For clients of plain HTTP, which would each spend 50 ms loading certificate authorities."""
    monkeypatch.delenv("SSL_CERT_FILE", raising=False)
    monkeypatch.setenv("SSL_CERT_DIR", str(tmp_path_factory.getbasetemp()))


@pytest.fixture
def model(monkeypatch, no_authorities):
    with ModelServer() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        yield server
