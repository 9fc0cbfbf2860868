"""`Ledger.import_files` and `Ledger.draft_rubric`."""

from collections.abc import Collection, Mapping
from datetime import date
from os import PathLike, fspath

from verdict_ledger.adapters.files.bundles import open_sources
from verdict_ledger.adapters.files.reading import DateOrder, Options, Quotes, kind_of
from verdict_ledger.adapters.files.rubrics import read_rubric
from verdict_ledger.adapters.files.scratch.space import scratch_space
from verdict_ledger.adapters.files.tables.drafting import Draft, draft_from_template, draft_rubric
from verdict_ledger.adapters.files.tables.grid import Grid
from verdict_ledger.adapters.files.tagging import GivenTags, tag_options
from verdict_ledger.adapters.files.zones import zone_named
from verdict_ledger.core.arguments import check_choice
from verdict_ledger.core.progress import Progress
from verdict_ledger.core.service import Service
from verdict_ledger.domain import limits
from verdict_ledger.domain.errors import InvalidInput
from verdict_ledger.domain.imports.searches import search_facts
from verdict_ledger.domain.items.systems import system_name
from verdict_ledger.domain.remedies import Message, Option
from verdict_ledger.domain.text import check_text, clean_id
from verdict_ledger.services.imports.known_papers import PapersChanged
from verdict_ledger.services.imports.report import ImportReport
from verdict_ledger.services.imports.run import Import

_TRIES = 5


class Importing(Service):
    def import_files(
        self,
        *paths: str | PathLike[str],
        format: str | None = None,
        rubric: str | PathLike[str] | None = None,
        rater: str | None = None,
        kind: str | None = None,
        columns: Mapping[str, str] | None = None,
        aliases: Mapping[str, str] | None = None,
        missing: Collection[str] = (),
        run: str | None = None,
        in_order: bool = False,
        skip_invalid: bool = False,
        dry_run: bool = False,
        wide: Mapping[str, str] | None = None,
        id_prefix: str | None = None,
        sheet: str | None = None,
        rater_from_file: bool = False,
        encoding: str | None = None,
        separator: str | None = None,
        dates: DateOrder | None = None,
        tags: GivenTags | None = None,
        trial: str | None = None,
        round: str | None = None,
        keep_text: bool = False,
        batch_size: int = 5_000,
        progress: Progress | None = None,
        blind: bool = False,
        zone: str | None = None,
        quotes: Quotes | None = None,
        system: str | None = None,
        revise: bool = False,
        source: str | None = None,
        searched: str | date | None = None,
        other_method: bool | None = None,
        removed: int | None = None,
        values: Mapping[str, str] | None = None,
    ) -> ImportReport:
        """Record what is new in some files: search results, items, ratings or catalogues.

        If any row of any file is invalid, it raises `ImportRefused` and records nothing. Importing
        a file again records only what the ledger lacks, so an interrupted import can be run again.

        Args:
            paths: The files. Each may be gzipped, or be a ZIP archive of files.
            format: A format that `vledger import --format` lists, such as `"table"` or `"ris"`. The
                default is to detect each file's format.
            rubric: A rubric's name, or the path of a `.toml` file, which is adopted if its name is
                new. Tables need one. The default is `screening` for search results, `evidence` for
                a version history and `coverage` for a coverage file.
            rater: Who gave the ratings, where the file does not say.
            kind: `"human"` or `"judge"`, where the file does not say. The default is human, or
                judge for a trial or a coverage file.
            columns: The heading of each field or dimension that has another name in the file, such
                as `{"item": "ID"}`. `""` means no such column, and `"A+B"` joins two into an id.
            aliases: The handle to record for each of the file's names for a rater.
            missing: Values that mean "not rated", such as `["NA"]`.
            run: A name for a fresh run, so that an unchanged answer counts as a new rating.
            in_order: Record undated rows in the file's order, and not by a hash of the item's id.
            skip_invalid: Record the valid rows, and list the others in the report's `problems`.
            dry_run: Report what would be recorded, and record nothing.
            wide: For raters side by side, the heading of each `RATER` or `RATER:DIMENSION`.
            id_prefix: The start of the ids that are made from row numbers, or from another tool's
                ids. The default for a table is the file's name.
            sheet: The name or number of a workbook's sheet. Needed only if several could be the
                table.
            rater_from_file: Take each file's name as the name of its one rater.
            encoding: The files' encoding. The default detects UTF-8, UTF-16 and Windows-1252.
            separator: The character between cells. The default is to detect it.
            dates: `"day-first"` or `"month-first"`, for dates such as 03/04/2026. The default is
                whichever the file's other dates show.
            tags: A dict of tags for every item, or a list of `"COLUMN"` and `"NAME=VALUE"`.
            trial: A trial or a retest to put the ratings in, where they decide nothing.
            round: The round that the ratings are for.
            keep_text: Where the file's text differs from the recorded text, put the ratings on the
                recorded text instead of starting a revision.
            batch_size: How many entries to record in one transaction, from 1 to 1,000,000.
            progress: Called with how much is done and the total, as the work goes on. The calls
                begin once the files have been read, since the total is not known before.
            blind: Take only search results and items. This is for someone who must not learn which
                ratings the ledger holds.
            zone: A place such as `"America/Chicago"`, or an offset such as `"+01:00"`, for times
                that name no zone or an ambiguous one. The default is UTC.
            quotes: `"enclose"` if quotation marks enclose cells, or `"text"` if they are part of
                the text. The default is to detect it.
            system: The model or release whose outputs the items are. Each id becomes `SYSTEM/ID`.
            revise: Record what look like another system's outputs as revisions of the items with
                the same ids.
            source: For search results, the database, register or method that was used.
            searched: For search results, the day of the search.
            other_method: For search results, true if they came from no database or register.
            removed: For search results, how many duplicates were removed before this import.
            values: The label that each `VALUE` or `DIMENSION:VALUE` in the file means, such as
                `{"1": "include"}`. The label `""` means "not rated".
        """
        check_choice("dates", dates, DateOrder)
        check_choice("quotes", quotes, Quotes)
        if zone is not None:
            zone_named(check_text(zone, "zone"))
        if not all(isinstance(path, str | PathLike) for path in paths):
            raise InvalidInput("Give each path as its own argument, as in *paths.", "paths")
        if not 1 <= batch_size <= 1_000_000:
            raise InvalidInput("batch_size must be from 1 to 1,000,000.", "batch_size")
        facts = search_facts(source, searched, other_method, removed)
        rubric_from_file = read_rubric(rubric) if rubric and _is_file(rubric) else None
        options = Options(
            format=format,
            rubric=rubric_from_file.name
            if rubric_from_file
            else fspath(rubric)
            if rubric
            else None,
            rater=rater,
            kind=kind_of(kind) if kind else None if trial is None else "judge",
            columns=columns or {},
            aliases=aliases or {},
            missing=[missing] if isinstance(missing, str) else missing,
            values=values or {},
            run=run and check_text(run, "run"),
            in_order=in_order,
            wide=wide or {},
            id_prefix=id_prefix,
            sheet=sheet,
            rater_from_file=rater_from_file,
            encoding=encoding,
            separator=separator,
            dates=dates,
            tags=tag_options(tags or ()),
            trial=None if trial is None else clean_id(trial, "trial", limits.NAME_CHARACTERS),
            round=round,
            keep_text=keep_text,
            zone=zone,
            system=None if system is None else system_name(system),
            revise=revise,
            quotes=quotes,
        )
        for tries_left in reversed(range(_TRIES)):
            with scratch_space() as scratch:
                report = ImportReport(dry_run=dry_run)
                job = Import(self._session, options, scratch, report, batch_size)
                job.read(paths, rubric_from_file, facts, blind=blind)
                try:
                    job.run(skip_invalid=skip_invalid, progress=progress)
                    break
                except PapersChanged:
                    # Another writer changed the papers after the records were matched against them.
                    # If nothing is recorded yet, start again.
                    if not tries_left or report.items.recorded or report.items.duplicates:
                        raise
        return report

    def draft_rubric(
        self,
        path: str | PathLike[str] | None = None,
        *,
        template: str | None = None,
        name: str | None = None,
        columns: Mapping[str, str] | None = None,
        wide: Mapping[str, str] | None = None,
        missing: Collection[str] = (),
        sheet: str | None = None,
        encoding: str | None = None,
        separator: str | None = None,
        quotes: Quotes | None = None,
        rater_from_file: bool = False,
    ) -> Draft:
        """Guess a rubric from a file's columns and labels, or start from a template.

        It records nothing. Check the draft's layout and its order of labels before you adopt it. A
        draft with no approval rule sets `consensus`, so that disagreements are still flagged.

        Args:
            path: A table of ratings, or another tool's export. Give either this or `template`.
            template: `"screening"` or `"full-text"`.
            name: The rubric's name. The default is the file's or the template's name.
            columns: The heading of each field that has another name in the file, such as `{"item":
                "ID"}`.
            wide: For raters side by side, the heading of each `RATER` or `RATER:DIMENSION`.
            missing: Values that mean "not rated", besides usual ones such as NA.
            sheet: The name or number of a workbook's sheet. Needed only if several could be the
                table.
            encoding: The file's encoding. The default detects UTF-8, UTF-16 and Windows-1252.
            separator: The character between cells. The default is to detect it.
            quotes: `"enclose"` if quotation marks enclose cells, or `"text"` if they are part of
                the text. The default is to detect it.
            rater_from_file: The file is one rater's, so no column is taken for another rater.
        """
        check_choice("quotes", quotes, Quotes)
        if template is not None and path is None:
            return draft_from_template(template, name)
        if template is not None or path is None:
            raise InvalidInput(
                Message("Give either a file to draft from, or ", Option("template", "NAME"), "."),
                "template",
            )
        options = Options(
            columns=columns or {},
            wide=wide or {},
            missing=missing,
            sheet=sheet,
            encoding=encoding,
            separator=separator,
            quotes=quotes,
            rater_from_file=rater_from_file,
        )
        return draft_rubric([Grid(each, options) for each in open_sources([path], encoding)], name)


def _is_file(rubric: str | PathLike[str]) -> bool:
    return not isinstance(rubric, str) or rubric.lower().endswith(".toml")
