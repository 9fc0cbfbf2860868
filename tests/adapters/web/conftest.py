import os
import subprocess

import pytest

from tests.adapters.web.client import Client
from tests.support.basics import VLEDGER
from verdict_ledger.adapters.web.server import create_app


@pytest.fixture
def app(ledger):
    return create_app(ledger)


@pytest.fixture
def user(app, ledger):
    return lambda name, *roles: Client(app, ledger.add_user(name, roles=roles).token)


@pytest.fixture
def served(cli):
    """The installed command's own server: its address, and the link that it prints."""
    command = [VLEDGER, "serve", "--port=0"]
    with subprocess.Popen(
        command, env=os.environ | cli.env, stdout=subprocess.PIPE, text=True
    ) as server:
        link = next(line.strip() for line in server.stdout if "token=" in line)
        yield link.partition("/sign-in")[0], link
        server.terminate()
