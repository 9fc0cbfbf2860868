"""One table, saved in the ways that people and programs save it."""

import csv
import io
import json

import openpyxl


def delimited(rows, separator=",", end="\n", encoding="utf-8", **dialect):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=end, **dialect).writerows(rows)
    return text.getvalue().encode(encoding)


def workbook(only=None, change=lambda book: None, **named):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for title, rows in (named or {"Sheet": only}).items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    change(book)
    book.save(file)
    return file.getvalue()


def objects(rows):
    return [dict(zip(rows[0], row, strict=True)) for row in rows[1:]]


def json_lines(rows, end="\n"):
    return "".join(json.dumps(entry) + end for entry in objects(rows)).encode()


def changed(rows, **columns):
    """With each named column's cells put through a function."""
    changes = [columns.get(name, lambda cell: cell) for name in rows[0]]
    return [rows[0], *([f(cell) for f, cell in zip(changes, row, strict=True)] for row in rows[1:])]
