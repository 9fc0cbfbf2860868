"""What a user must be told about a table's columns: those unused, missing or overridden."""

from verdict_ledger.adapters.files.reading import Context, Reading, plain
from verdict_ledger.adapters.files.tables.grid import Grid
from verdict_ledger.adapters.files.tables.header import CONTENT_FIELDS, Header
from verdict_ledger.domain.remedies import Message, Option, remedy

SEE_KIND = remedy("See ", Option("kind"), ".")
# A model column may name the judge, or the system whose answers people rated.
SAY_KIND = remedy("Give ", Option("kind", "judge"), " or ", Option("kind", "human"), ".")


def check_columns(
    header: Header, grid: Grid, context: Context, rubric: str, reading: Reading
) -> None:
    notes, options = reading.notes, context.options
    unused = [f for f in CONTENT_FIELDS if not header.has_content] + ["rater"] * bool(header.wide)
    unused = [field for field in unused if header.fields.get(field) not in header.tags.values()]
    reading.ignored_columns += filter(None, map(header.heading, unused))
    for name in [name for name in options.tags.fixed if name in header.tags]:
        notes.append(f"It has a column for the tag {name}, so the value given only fills gaps.")
    has_rater = "rater" in header.fields or options.rater or options.rater_from_file or header.wide
    if not header.has_scores:
        if has_rater or reading.ignored_columns:
            what_was_read = "text was" if header.has_content else "tags were"
            notes.append(
                f"No column holds scores, so only {what_was_read} read."
                + remedy("See ", Option("columns"), ".")
            )
        return
    if not has_rater:
        raise grid.source.fault(
            "it has no rater column."
            + remedy(
                "Name it with ",
                Option("columns", "rater=HEADER"),
                " or, if one rater gave all the scores, give ",
                Option("rater", "NAME"),
                " or ",
                Option("rater_from_file"),
                ".",
            )
        )
    for field in ("rater", "kind", "run"):
        implied = field == "kind" and options.trial
        if field in header.fields and getattr(options, field) and not implied:
            notes.append(
                Message(
                    f"It has a {field} column, so ",
                    Option(field),
                    " only fills its blank cells.",
                )
            )
    if "model" in header.fields and "kind" not in header.fields and not options.kind:
        raise grid.source.fault(
            "it has a model column, and does not say whether models or people gave its scores."
            + SAY_KIND
        )
    given = {*header.dimensions, *(name for side in header.wide.values() for name in side)}
    scorer = context.versions(rubric)[-1]
    absent = [name for name in scorer.scales if name not in given]
    if given and absent:
        always = any(name not in scorer.conditions for name in absent)
        which = "its ratings" if always else "ratings that need one"
        notes.append(f"It has no column for {', '.join(absent)}, so {which} are partial.")
    ignored = {*map(plain, reading.ignored_columns)}
    if {"title", "abstract"} <= ignored and not header.has_content:
        notes.append(
            "It holds ratings, so its titles and abstracts were not read."
            + remedy("Add them with ", Option("columns", "text=title"), " and ")
            + remedy(Option("columns", "evidence=abstract"), ".")
        )
