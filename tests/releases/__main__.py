"""At a release, keep a copy of what its manual shows: python -m tests.releases NAME"""

import re
import shutil
import sys
from pathlib import Path

from tests.releases.names import shown_in

(folder := Path(__file__).with_name(sys.argv[1])).mkdir()
shutil.copytree("examples", folder / "examples", ignore=shutil.ignore_patterns("__pycache__"))
# These two are for people who work on the code.
pages = [Path("README.md"), *sorted(Path("docs").rglob("*.md"))]
pages = [page for page in pages if page.stem not in ("architecture", "benchmarks")]
with (folder / "examples.md").open("w") as copy:
    for page in pages:
        runnable = r"^```(?:console\n|python\n|toml\n|sql\n|sh\ncurl ).*?^```\n"
        if blocks := re.findall(runnable, page.read_text(), re.S | re.M):
            copy.write(f"## {page.stem}\n\n" + "\n".join(blocks) + "\n")
names = shown_in("\n".join(page.read_text() for page in pages))
lines = (
    " ".join([f"{owner}:", *own]) + "\n"
    for owner, own in names.items()
    if own or not owner.endswith(" gives")
)
(folder / "names.txt").write_text("".join(lines))
