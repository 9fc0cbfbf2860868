"""A program that reads one PDF from its input, and prints the text of its pages as JSON.

It runs in a process of its own, since a bad file can hang or crash the library that reads it.
Its arguments are the limits on pages, characters and seconds.
"""

import json
import sys
from typing import Any

import pypdfium2
from pypdfium2 import raw

MEMORY_BYTES = 4 * 2**30


def read(data: bytes, most_pages: int, most_characters: int) -> dict[str, Any]:
    try:
        document = pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        is_locked = error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
        return {"fault": "password" if is_locked else "damaged"}
    if len(document) > most_pages:
        return {"fault": "pages"}
    pages, pictured, characters = [], [], 0
    for number, page in enumerate(document, 1):
        pages.append(page.get_textpage().get_text_bounded())
        if (characters := characters + len(pages[-1])) > most_characters:
            return {"fault": "characters"}
        if next(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]), None):
            pictured.append(number)
        page.close()
    return {"pages": pages, "pictured": pictured}


if __name__ == "__main__":
    pages, characters, seconds = map(int, sys.argv[1:])
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
        # This ends the worker even if the process that started it has been killed.
        resource.setrlimit(resource.RLIMIT_CPU, (2 * seconds, 2 * seconds))
    json.dump(read(sys.stdin.buffer.read(), pages, characters), sys.stdout)
