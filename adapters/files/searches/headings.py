"""The headings that databases and reference managers give a table of records."""

from verdict_ledger.adapters.files.reading import Options, plain

# Each field's headings, the likeliest first.
Headings = dict[str, tuple[str, ...]]

# A search is known by a digest of what is under these headings, and its papers' ids are made from
# that. So add no heading here: a table that was imported before would become another search.
IDENTIFYING: Headings = {
    "item": ("item", "id", "record id"),
    "title": ("title", "article title", "document title", "primary title"),
    "abstract": ("abstract", "abstract note"),
    "authors": ("authors", "author"),
    "year": ("year", "publication year", "published year"),
    "journal": ("journal", "source title", "publication title"),
    "doi": ("doi",),
    "pmid": ("pmid", "pubmed id"),
}
OTHER_IDS: Headings = {
    "accession_number": ("accession number", "ut (unique wos id)", "embase accession id", "eid"),
    "covidence_number": ("covidence #",),
    "key": ("key", "pui"),
}
USUAL: Headings = {
    **IDENTIFYING,
    "authors": (*IDENTIFYING["authors"], "author names"),
    "pmid": (*IDENTIFYING["pmid"], "medline pmid"),
    "volume": ("volume",),
    "issue": ("issue",),
    "pages": ("pages", "page start", "start page", "first page"),
    "last_page": ("page end", "end page", "last page"),
    "article_number": ("article number", "art. no."),
    **OTHER_IDS,
    "notes": ("notes", "note"),
    "asreview_label": ("asreview label", "included", "label included", "final included"),
}
# For a table such as PubMed's. Earlier releases needed a column of abstracts and read no such
# table, so headings can safely be added here.
WITHOUT_ABSTRACTS: Headings = USUAL | {
    "journal": (*USUAL["journal"], "journal/book"),
    "citation": ("citation",),
}
RAYYAN: Headings = USUAL | {"item": ("key",)}
# Web of Science's ID column holds keywords, so no column is read as the item's id.
WEB_OF_SCIENCE: Headings = {
    "item": (),
    "title": ("TI",),
    "abstract": ("AB",),
    "authors": ("AF", "AU"),
    "year": ("PY",),
    "journal": ("SO",),
    "doi": ("DI",),
    "pmid": ("PM",),
    "volume": ("VL",),
    "issue": ("IS",),
    "pages": ("BP",),
    "last_page": ("EP",),
    "article_number": ("AR",),
    "accession_number": ("UT",),
}


def columns_of(headings: Headings, cells: list[str], options: Options) -> dict[str, int]:
    """Where each field is in a header. A heading that the user gave replaces the usual ones."""
    given = {plain(field): heading for field, heading in options.columns.items()}
    at = {plain(cell): index for index, cell in reversed([*enumerate(cells)])}
    columns = {}
    for field, usual in headings.items():
        names = [given[plain(field)]] if plain(field) in given else usual
        if name := next((plain(name) for name in names if name and plain(name) in at), None):
            columns[field] = at[name]
    return columns
