"""The `demo` command."""

from verdict_ledger.cli.app import App, vledger


@vledger.command()
def demo(app: App) -> None:
    """Take a guided run through a synthetic review.

    Each run makes a new ledger (demo, demo-2 and so on) and touches no other.

    \b
    vledger demo
    vledger --ledger demo serve
    """
    from verdict_ledger.cli.tour import run_tour

    run_tour(app)
