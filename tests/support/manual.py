"""Running the examples that a page of the manual shows."""

import re
import shlex
from pathlib import Path


def blocks(text, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.S | re.M)


def run_commands(text, cli):
    """For each command, the lines that the page shows after it, and all that it printed."""
    for session in blocks(text, "console"):
        for step in session.replace("\\\n", "").split("$ vledger ")[1:]:
            line, *shown = step.splitlines()
            # A command must exit 0, unless a comment after it says otherwise, as in "# exits 4".
            stated = re.search(r"# exits (\d+)", line)
            command, _, target = line.partition(" > ")
            words = shlex.split(command, comments=True)
            ran = cli.run(*words, code=int(stated[1]) if stated else 0)
            if target:
                Path(target.split()[0]).write_text(ran.out)
            yield shown, ran.out + ran.err
