"""The `vledger` command."""

import gc
import io
import signal
import sys
from importlib import import_module

from verdict_ledger.adapters.gc_tuning import collect_less_often
from verdict_ledger.cli.app import vledger

# Importing one of these modules adds its commands to `vledger`.
_MODULES = (
    "demo files imports duplicates documents items judging rounds validation retests reading "
    "measures write_up rubrics senate watch web proofs integrity"
)
for _module in _MODULES.split():
    import_module(f"verdict_ledger.cli.commands.{_module}")


def main() -> None:
    # Unwinding, and not dying on the spot, rolls back and stops a private server.
    for number in [known for known in signal.Signals if known.name in ("SIGTERM", "SIGHUP")]:
        if signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, lambda number, frame: sys.exit(128 + number))
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    collect_less_often()
    try:
        vledger(prog_name="vledger")
    finally:
        # Otherwise Python searches every loaded module for garbage as it exits, which is slow.
        gc.freeze()
