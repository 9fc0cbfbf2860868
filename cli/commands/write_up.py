"""Commands for writing a review up."""

from typing import Any

from verdict_ledger.cli import common
from verdict_ledger.cli.app import App, vledger
from verdict_ledger.cli.common import option
from verdict_ledger.cli.render.terminal import safe, say

since = option(
    "--since POSITION|DATE", "For an updated review: count the papers from then on as new."
)


@vledger.command()
@common.output
@option("--rubric NAME", "Only the review that has this stage.  [default: every review]")
@since
@common.as_of
def methods(app: App, output: str | None, **options: Any) -> None:
    """Draft a review's methods section, as Markdown.

    The draft says only what the log shows. Fill in the gaps that it leaves in brackets. `plot flow`
    draws the PRISMA flow diagram from the same counts.

    \b
    vledger methods -o methods.md
    vledger methods --since 2026-03-01
    """
    found = app.ledger.methods(**options)
    if output is None:
        app.show(found, lambda found: say(safe(found.markdown.rstrip(), lines=True)))
        return
    app.write(output, found.markdown.encode())
    app.wrote(output)
