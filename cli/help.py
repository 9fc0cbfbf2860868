"""How `--help` is laid out: commands by job, and each command's examples last."""

import inspect
from collections.abc import Sequence

import click

# Every command is in exactly one of these. A newcomer needs only the first four.
JOBS = {
    "Get started": ["demo", "import", "status", "serve"],
    "Explain a decision": ["why", "card", "cards", "log"],
    "Change the rules": ["rubric", "replay"],
    "Watch agreement, and rule on it": ["agreement", "drift", "senate", "retest", "watch"],
    "Rate and reconcile": ["submit", "tag", "rate", "flag", "queue", "reconcile"],
    "Undo a mistake": ["imports", "retract", "erase"],
    "Lead a review": ["user", "duplicates", "round", "progress", "advance", "finish"],
    "Run a model judge": ["judge", "validate", "estimate", "certify", "judges", "compare", "trial"],
    "Check claims and answers": ["attach", "detach", "documents", "gaps", "coverage", "factuality"],
    "Publish": ["methods", "plot", "report", "export", "checkpoint", "receipt", "check-receipt"],
    "Look after the ledger": ["verify", "backup", "restore", "rebuild"],
}


def split_examples(docstring: str) -> tuple[str, list[str]]:
    """A command's description, and the lines of examples that end its docstring.

    The examples are the last paragraph, after click's mark for text that is not to be wrapped.
    """
    text = inspect.cleandoc(docstring)
    description, mark, examples = text.rpartition("\n\n\b\n")
    return (description, examples.splitlines()) if mark else (text, [])


def write_options(
    context: click.Context,
    formatter: click.HelpFormatter,
    heading: str,
    params: Sequence[click.Parameter],
) -> None:
    if rows := [row for param in params if (row := param.get_help_record(context))]:
        with formatter.section(heading):
            formatter.write_dl(rows)


def write_jobs(group: click.Group, formatter: click.HelpFormatter) -> None:
    # Padded alike, so that the summaries line up from one job to the next.
    width = max(map(len, group.commands))
    for job, names in JOBS.items():
        with formatter.section(job):
            formatter.write_dl(
                [(name.ljust(width), group.commands[name].get_short_help_str(80)) for name in names]
            )


def write_examples(examples: list[str], formatter: click.HelpFormatter) -> None:
    with formatter.section("Examples"):
        for line in examples:
            formatter.write(f"  {line}\n")
