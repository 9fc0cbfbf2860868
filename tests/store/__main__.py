"""Keep a synthetic ledger for later releases to open: python -m tests.store NAME ITEM COMMAND...

The ledger is the one named `kept`, at the URL in VLEDGER_DB. It is kept twice: as a backup, and as
its tables. Each COMMAND, such as "why c1", has its JSON recorded.
"""

import gzip
import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support.basics import Cli

name, item, *commands = sys.argv[1:]
(folder := Path(__file__).with_name("released") / name).mkdir()
cli = Cli(os.environ["VLEDGER_DB"], "kept")
with tempfile.TemporaryDirectory() as os.environ["VLEDGER_KEYS"]:
    signed = cli.json("checkpoint", "--new-key", "-o", folder / "checkpoint")
    cli.run("receipt", item, "-o", folder / "receipt.json")
(folder / "verifier").write_text(signed["key"] + "\n")
cli.run("backup", folder / "ledger.backup")
options = ["--schema=vledger_kept", "--no-owner", "--rows-per-insert=100"]
dump = subprocess.check_output(["pg_dump", *options, os.environ["VLEDGER_DB"]])
# Less the lines that only psql understands.
dump = re.sub(rb"(?m)^\\(un)?restrict .*", b"", dump)
(folder / "ledger.sql.gz").write_bytes(gzip.compress(dump, mtime=0))
answers = [f"{json.dumps(c)}:{json.dumps(cli.json(*c.split()))}" for c in ["verify", *commands]]
(folder / "answers.json").write_text("{\n" + ",\n".join(answers) + "\n}\n")
