"""Small PDFs, written out object by object, and an invented paper to put in them."""

from tests.support.papers import WALKING

DOI = "10.5555/a"
FALL = "Blood pressure fell by 4.5 mmHg in the walking group (p < 0.01)."
SLEEP = "Walking did not change how well the participants slept."
INVENTED = "A second trial in 900 children confirmed every one of these findings."
PAGES = [
    f"{WALKING['TI']}\nhttps://doi.org/{DOI}\nWe asked 120 adults of Quillbrook to walk each day.",
    f"Results, as the nurses of Zephyrfield measured them.\n{FALL}\n{SLEEP}",
]
# In place of a page's text: one grey pixel, stretched over the page.
PICTURE = "\0"
_LOCK = f"/Encrypt << /Filter /Standard /V 1 /R 2 /P -44 /O <{'ab' * 32}> /U <{'cd' * 32}> >>"


def pdf(*pages, password=False):
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Count {len(pages)} /Kids ["
        + " ".join(f"{5 + 2 * n} 0 R" for n in range(len(pages)))
        + "] >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>",
        _stream(
            "x", "/Subtype /Image /Width 1 /Height 1 /BitsPerComponent 8 /ColorSpace /DeviceGray"
        ),
    ]
    for page in pages:
        resources = "<< /Font << /F 3 0 R >> /XObject << /I 4 0 R >> >>"
        objects.append(
            f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 600 800] /Resources {resources} "
            f"/Contents {len(objects) + 2} 0 R >>"
        )
        lines = page.replace(PICTURE, "").split("\n")
        shown = " ".join(f"<{line.encode('cp1252').hex()}> Tj T*" for line in lines if line)
        picture = "q 600 0 0 700 0 0 cm /I Do Q " * (PICTURE in page)
        objects.append(_stream(f"{picture}BT /F 10 Tf 12 TL 40 760 Td {shown} ET"))
    parts, offsets, size = ["%PDF-1.4\n"], [], 9
    for number, body in enumerate(objects, 1):
        offsets.append(f"{size:010} 00000 n \n")
        parts.append(f"{number} 0 obj\n{body}\nendobj\n")
        size += len(parts[-1])
    count, lock = len(objects) + 1, f"{_LOCK} /ID [<00> <00>]" * password
    parts.append(f"xref\n0 {count}\n0000000000 65535 f \n{''.join(offsets)}")
    parts.append(f"trailer\n<< /Size {count} /Root 1 0 R {lock} >>\nstartxref\n{size}\n%%EOF\n")
    return "".join(parts).encode()


def _stream(content, keys=""):
    return f"<< {keys} /Length {len(content)} >>\nstream\n{content}\nendstream"


def claim(ledger, item, evidence=FALL, source="walking.pdf"):
    about = {"text": "Walking helps", "requirement": "Sub-1"}
    return ledger.submit(item, rubric="evidence", evidence=evidence, source=source, **about).card
