"""The account that a private server runs as, and the folder that it keeps its data in."""

import os
import pwd
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import platformdirs

from verdict_ledger.domain.errors import StoreError
from verdict_ledger.domain.remedies import Option, remedy


def default_folder() -> Path:
    # Root's home is closed to the unprivileged account that the server needs.
    if os.geteuid() == 0:
        return Path("/var/lib/verdict-ledger")
    return platformdirs.user_data_path("verdict-ledger")


@dataclass(frozen=True)
class Account:
    uid: int
    gid: int

    @classmethod
    def for_data(cls, data: Path) -> "Account":
        """PostgreSQL refuses to run as root, so root borrows an unprivileged account."""
        owner = data.stat() if data.exists() else None
        if os.geteuid() != 0:
            if owner and owner.st_uid != os.geteuid():
                raise StoreError(
                    f"{data} belongs to another user."
                    + remedy(
                        "Give ",
                        Option("db"),
                        " a folder of your own; to share a ledger, use a server's URL.",
                    )
                )
            return cls(os.geteuid(), os.getegid())
        if owner and owner.st_uid != 0:
            return cls(owner.st_uid, owner.st_gid)
        try:
            entry = pwd.getpwnam("postgres")
        except KeyError:
            entry = pwd.getpwnam("nobody")
        return cls(entry.pw_uid, entry.pw_gid)

    @property
    def borrowed(self) -> bool:
        return self.uid != os.geteuid()

    @property
    def process_options(self) -> dict[str, Any]:
        # PG* variables are meant for the user's other servers, and would misdirect this one.
        environment = {k: v for k, v in os.environ.items() if not k.startswith("PG")}
        options = {"cwd": "/", "stdin": subprocess.DEVNULL, "env": environment | {"LC_ALL": "C"}}
        if self.borrowed:
            options |= {"user": self.uid, "group": self.gid, "extra_groups": []}
        return options

    def give(self, path: Path) -> None:
        """Make this account the owner of a path, if it is not the one that we run as."""
        if self.borrowed:
            os.chown(path, self.uid, self.gid, follow_symlinks=False)

    def check_reach(self, target: Path) -> None:
        """Refuse a target that this account cannot enter, and name the folder that blocks it."""
        if not self.borrowed or self._can_enter(target):
            return
        blocked = next(p for p in [*reversed(target.parents), target] if not self._can_enter(p))
        raise StoreError(
            f"PostgreSQL does not run as root, and the account that it would use (uid {self.uid}) "
            f"cannot enter {blocked}. Choose a place outside that folder, such as under /var/lib, "
            "or run as an ordinary user."
        )

    def _can_enter(self, path: Path) -> bool:
        test = subprocess.run(["test", "-x", path], check=False, **self.process_options)
        return test.returncode == 0
