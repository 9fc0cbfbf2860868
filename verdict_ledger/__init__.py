"""Verdict Ledger: an event-sourced ledger of judge verdicts, ratings and reconciliations."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from verdict_ledger.api import *  # noqa: F403
else:
    # Loading the libraries takes half a second, which `vledger --help` should not pay.

    def __getattr__(name):
        import importlib

        if name[0].isupper() or name == "__all__":
            api = importlib.import_module("verdict_ledger.api")
            names = sorted(public for public in vars(api) if public[0].isupper())
            if name == "__all__":
                return names
            if name in names:
                return getattr(api, name)
        raise AttributeError(f"module 'verdict_ledger' has no attribute {name!r}")

    def __dir__():
        return __getattr__("__all__")
