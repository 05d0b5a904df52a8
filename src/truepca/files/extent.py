"""A workbook is read whole, each sheet as a full rectangle, so its size is checked first."""

import re
import zipfile
from contextlib import suppress
from pathlib import Path
from typing import IO
from xml.parsers import expat

from truepca.files import limits

_DECLARED = re.compile(rb'<(?:\w+:)?dimension ref="[A-Z]+\d+:([A-Z]{1,3})(\d{1,9})"')
_FILLED_CELL = re.compile(rb'[<:]c r="([A-Z]{1,3})(\d{1,9})"[^<>]{0,200}(?<!/)>(?!</)')
_ADVICE = "Save the table alone as CSV, which has no such limit."


def check_workbook_size(path: Path) -> None:
    expands = "The workbook expands to more than {} bytes"
    limits.check(path.stat().st_size, limits.WORKBOOK_BYTES, expands, _ADVICE)
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        size = sum(entry.file_size for entry in archive.infolist())
        limits.check(size, limits.WORKBOOK_BYTES, expands, _ADVICE)
        for name in archive.namelist():
            if re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
                with archive.open(name) as sheet:
                    _check_sheet(sheet)
            elif name == "content.xml":
                with archive.open(name) as content:
                    _check_open_document(content)


def _check_sheet(sheet: IO[bytes]) -> None:
    """Some programs declare no extent, and others count cells that are only formatted."""
    text = sheet.read(4096)
    declared = _DECLARED.search(text)
    if declared and _column(declared[1]) * int(declared[2]) <= limits.WORKBOOK_CELLS:
        return
    letters, rows = b"A", 0
    while text:
        more = sheet.read(2**20)
        cells = _FILLED_CELL.findall(text + more[:256])  # a tag may straddle two reads
        letters = max({letters, *(cell[0] for cell in cells)}, key=_column)
        rows = max([rows, *(int(cell[1]) for cell in cells[-1:])])
        what = f"A sheet reaches to cell {letters.decode()}{rows} and so spans more than {{}} cells"
        limits.check(_column(letters) * rows, limits.WORKBOOK_CELLS, what, _ADVICE)
        text = more


def _check_open_document(content: IO[bytes]) -> None:
    """An .ods file gives runs of empty rows and cells as counts, so a tiny one can span a lot."""
    row = column = width = 0
    what = "A sheet has values so far apart that it spans more than {} cells"

    def repeats(attributes: dict[str, str], of: str) -> int:
        count = attributes.get(f"table:number-{of}-repeated", "")
        return int(count[:18]) if count.isdecimal() else 1

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal row, column, width
        if tag == "table:table":
            row = width = 0
        elif tag == "table:table-row":
            row, column = row + repeats(attributes, "rows"), 0
        elif tag.endswith("table-cell"):
            column += repeats(attributes, "columns")
            if "office:value-type" in attributes:
                width = max(width, column)
                limits.check(row * width, limits.WORKBOOK_CELLS, what, _ADVICE)

    parser = expat.ParserCreate()
    parser.StartElementHandler = start
    with suppress(expat.ExpatError):  # the reader proper reports damage
        parser.ParseFile(content)


def _column(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(letters[::-1]))
