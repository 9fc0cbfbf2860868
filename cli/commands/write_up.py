"""Commands for writing a review up."""

from typing import Any

from verdict_ledger.cli import common
from verdict_ledger.cli.app import App, vledger
from verdict_ledger.cli.common import option
from verdict_ledger.cli.render.terminal import safe, say

since = option("--since POSITION|DATE", "For an updated review: the papers from then on are new.")


@vledger.command()
@common.output
@option("--rubric NAME", "Only the review that this is a stage of.")
@since
@common.as_of
def methods(app: App, output: str | None, **options: Any) -> None:
    """Draft a paper's methods section, as Markdown."""
    found = app.ledger.methods(**options)
    if output is None:
        app.show(found, lambda found: say(safe(found.markdown.rstrip(), lines=True)))
        return
    app.write(output, found.markdown.encode())
    app.wrote(output)
