"""Keep a synthetic ledger for later releases to open: python -m tests.store NAME ITEM COMMAND...

The ledger is the one in VLEDGER_DB. Each COMMAND, such as "why c1", has its JSON recorded.
"""

import json
import os
import sys
import tempfile
from pathlib import Path

from tests.support.basics import Cli

name, item, *commands = sys.argv[1:]
(folder := Path(__file__).with_name("released") / name).mkdir()
cli = Cli(os.environ["VLEDGER_DB"], os.environ.get("VLEDGER_LEDGER", "default"))
with tempfile.TemporaryDirectory() as os.environ["VLEDGER_KEYS"]:
    signed = cli.json("checkpoint", "--new-key", "-o", folder / "checkpoint")
    cli.run("receipt", item, "-o", folder / "receipt.json")
(folder / "verifier").write_text(signed["key"] + "\n")
cli.run("backup", folder / "ledger.backup")
answers = [f"{json.dumps(c)}:{json.dumps(cli.json(*c.split()))}" for c in ["verify", *commands]]
(folder / "answers.json").write_text("{\n" + ",\n".join(answers) + "\n}\n")
