"""A requirement catalogue: pillars, their requirements, and those requirements' parts."""

from typing import Any

from verdict_ledger.adapters.files.formats.entries import expect, fields_of
from verdict_ledger.adapters.files.reading import Context, Reading, plain
from verdict_ledger.adapters.files.source import Source
from verdict_ledger.domain.errors import InvalidInput
from verdict_ledger.domain.items.commands import Origin
from verdict_ledger.domain.research.catalogue import (
    CATALOGUE_STREAM,
    CatalogueRecorded,
    Describe,
    SubRequirement,
    requirement_id,
)
from verdict_ledger.domain.text import check_data, clean_id


def is_catalogue(document: Any) -> bool:
    return isinstance(document, dict) and any(
        isinstance(pillar, dict) and "requirements" in map(plain, pillar)
        for pillar in document.values()
    )


def read_catalogue(source: Source, context: Context) -> Reading:
    reading, parsed = Reading(source.name), source.document
    try:
        document = expect(parsed, dict, "A catalogue")
        check_data(document, "catalogue")
        entries = _entries(document, reading)
    except InvalidInput as error:
        raise source.fault(error.message) from None
    event = CatalogueRecorded(entries=entries, document=document)
    reading.descriptions.append(Describe(CATALOGUE_STREAM, event, Origin(source.name, "all")))
    return reading


def _entries(document: dict[str, Any], reading: Reading) -> list[SubRequirement]:
    entries: dict[str, SubRequirement] = {}
    without_requirements = []
    for pillar, section in document.items():
        fields = fields_of(section, pillar, ["requirements"]) if isinstance(section, dict) else {}
        if "requirements" not in fields:
            without_requirements.append(pillar)
            continue
        for name, parts in expect(fields["requirements"], dict, f"{pillar}.requirements").items():
            for part in expect(parts, list, name):
                text = expect(part, str, f"Each entry of {name}")
                key = clean_id(requirement_id(text), f"The id of an entry of {name}")
                if key in entries:
                    raise InvalidInput(f"{key} is listed twice. Give each entry its own id.")
                words = text.partition(":")[2].strip() or key
                entries[key] = SubRequirement(id=key, text=words, requirement=name, pillar=pillar)
    if not entries:
        raise InvalidInput("it lists no sub-requirements")
    if without_requirements:
        reading.notes.append(
            f"These sections list no requirements: {', '.join(without_requirements)}."
        )
    return list(entries.values())
