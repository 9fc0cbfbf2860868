"""`Ledger`'s methods that take in files."""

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
from verdict_ledger.core.service import Service
from verdict_ledger.core.session import Progress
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
        """Record what is new in each file. The options are those of `vledger import`.

        `tags` is a dict for all items, or a list of which each is COLUMN or NAME=VALUE.
        `values` gives the label that each VALUE or DIMENSION:VALUE means, or "" for not rated.
        `system` says whose outputs the items are. Each id becomes SYSTEM/ID.
        `revise` lets what looks like another system's outputs revise the items with those ids.
        `source` and `searched` name and date a search. `other_method` says that it was of no
        database or register, and `removed` counts the duplicates that were removed beforehand.
        With `blind`, for someone who must not learn of others' ratings, it takes only items.
        Raises `ImportRefused`, with nothing recorded, if any row of any file is invalid.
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
        brought = read_rubric(rubric) if rubric and _is_file(rubric) else None
        options = Options(
            format=format,
            rubric=brought.name if brought else fspath(rubric) if rubric else None,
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
                job.read(paths, brought, facts, blind=blind)
                try:
                    job.run(skip_invalid=skip_invalid, progress=progress)
                    break
                except PapersChanged:
                    # With nothing recorded yet, it can simply be matched again.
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
        """Guess a rubric from a table's columns and labels, or start from a template.

        The templates are `screening` and `full-text`. It records nothing.
        `rater_from_file` says that the file is one rater's, so that no column is another rater.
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
