"""`python -m tests.surface`, at a release, adds what is new to released.txt."""

import sys

from tests.surface.current import current_surface
from tests.surface.facts import RELEASED, read_released

released = read_released()
if breaks := current_surface(released).breaks(released):
    sys.exit("\n".join([*breaks, f"These break a release, so {RELEASED.name} is unchanged."]))
lines = current_surface().lines()
RELEASED.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
print(f"{RELEASED.name} has {len(lines)} lines, of which {len(set(lines) - released)} are new.")
