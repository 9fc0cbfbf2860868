"""Rewords an error's remedy for the pages, naming a page or field in place of a command.

A remedy that has no counterpart on the pages is left out.
"""

from verdict_ledger.domain.remedies import Control, Option, worded

_FOR_COMMANDS = {
    "attach": "the Full texts page",
    "cards": "the Cards page",
    "documents": "the Full texts page",
    "drift": "the Senate page",
    "duplicates list": "the Duplicates page",
    "senate show": "the Senate page",
    "senate seat": "the Seat button",
    "senate open": "“Open the case”",
    "senate propose": "“Propose”",
    "drift acknowledge": "the Acknowledge button",
}
_FOR_OPTIONS = {
    "as_of": "“As of”",
    "paper": "“Their paper”",
    "rater": "the rater's name",
    "since": "“Since”",
    "before": "“Their work before”, on the Retests page",
}


def _control(control: Control) -> str | None:
    return (_FOR_OPTIONS if isinstance(control, Option) else _FOR_COMMANDS).get(control.name)


def for_a_page(message: str) -> str:
    return worded(message, _control)
