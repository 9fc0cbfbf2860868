"""A document's pages, and the headers, footers and stamps that are no part of their text."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

from verdict_ledger.domain.errors import InvalidInput

# How many lines at the top of a page, and at its foot, may be a header or a footer.
_MARGIN = 4


def without_running_lines(pages: Sequence[str]) -> list[str]:
    """The pages without their headers and footers.

    A line counts as one if it stands in the same place on a third of the pages, whatever numbers it
    has. A third is enough because odd and even pages often have different headers.
    """
    lines = [[line for line in page.split("\n") if line.strip()] for page in pages]
    for _ in ("top", "foot"):
        margins = [
            [re.sub(r"\d+", "0", line.strip()) for line in page_lines[:_MARGIN]]
            for page_lines in lines
        ]
        counts = Counter(placed for margin in margins for placed in enumerate(margin))
        running = {placed for placed, count in counts.items() if count >= max(2, len(pages) / 3)}
        for page_lines, margin in zip(lines, margins, strict=True):
            body = (at for at, line in enumerate(margin) if (at, line) not in running)
            del page_lines[: next(body, len(margin))]
            # The first reversal puts the foot on top, and the second restores the order.
            page_lines.reverse()
    return ["\n".join(page_lines) for page_lines in lines]


def scanned_pages(pages: Sequence[str], pictured: Collection[int]) -> list[int]:
    """The numbers of the pages that have a picture and no text.

    A file that is mostly a scan is refused, because every true quotation from it would be
    `not_found`. A library's cover sheet, or its stamp on each page, does not make a scan readable.
    """
    body = without_running_lines(pages)
    scanned = [number for number in sorted(pictured) if not body[number - 1].strip()]
    printed = "".join("".join(pages).split())
    if not printed and not scanned:
        raise InvalidInput("it has no text")
    if 2 * len(scanned) > len(pages):
        raise InvalidInput(
            "it is a scan, whose pages are pictures with no text. Put it through a program for "
            "text recognition (OCR) first"
        )
    if 3 * sum(map(str.isalnum, printed)) < len(printed):
        raise InvalidInput(
            "its text is mostly not letters, as when a PDF's fonts do not say which letter each "
            "shape is. Put it through a program for text recognition (OCR) first"
        )
    return scanned
