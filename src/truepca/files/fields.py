"""Split rows of delimited text into fields, and find the separator that does it."""

import csv
import io
import re
from collections import Counter

import numpy as np
import polars as pl

from truepca.arrays import Array
from truepca.errors import DataError
from truepca.files import limits
from truepca.files.cells import Cells
from truepca.files.numbers import either

_CANDIDATES = "\t;,| "
_QUOTED = re.compile(rb'"[^"]{0,2000}"')
_DECLARED = re.compile(rb'"?sep=(.)"?\n')


def declared_separator(head: bytes) -> str | None:
    """The separator in a first line such as `sep=;`, which Excel understands."""
    found = _DECLARED.match(head)
    return found[1].decode() if found else None


def find_separator(head: bytes) -> str:
    """The separator that gives rows of one length and the largest share of numbers.

    `csv.Sniffer` only counts characters, so no order of preference gives it both the semicolon in
    `a;1,5;2,5` and the comma in `a;b,1.5,2.5`.
    """
    start = b"\n".join(head.split(b"\n", 600)[:600])
    start = _QUOTED.sub(lambda cell: cell[0].replace(b"\n", b" "), start)
    lines = [line for line in start.split(b"\n") if line.strip()]
    lines = lines[len(lines) // 3 :][: max(3, 2**16 * len(lines) // (len(start) + 1))]
    scores = {mark: _score(lines, mark) for mark in _CANDIDATES}
    if scores[" "] < 1 and any(
        scores[mark]
        and all(mark.encode() in line for line in lines)
        and not _only_decimals(lines, mark)
        for mark in _CANDIDATES[:-1]
    ):
        del scores[" "]  # "Sample 1" and "5.1 cm" are one cell each
    best = max(scores, key=lambda mark: scores[mark])
    return best if scores[best] else ","


def _only_decimals(lines: list[bytes], mark: str) -> bool:
    """Whether the commas stand inside numbers that blanks separate, as in `1,5 2,5`."""
    return mark == "," and any(re.search(rb"\d,\d+\s+-?\d+,\d", line) for line in lines)


def _score(lines: list[bytes], separator: str) -> float:
    if not any(separator.encode() in line for line in lines):
        return 0
    text = [squeezed(line, separator).decode() for line in lines]
    csv.field_size_limit(limits.LINE_BYTES)
    rows = [next(csv.reader([line], delimiter=separator, skipinitialspace=True)) for line in text]
    width, count = Counter(map(len, rows)).most_common(1)[0]
    cells = pl.Series(
        [cell.strip() for row in rows for cell in row[:500] if cell.strip()], dtype=pl.String
    )
    if width < 2 or not len(cells):
        return 0
    return float(count / len(rows) * max(float(np.mean(~np.isnan(either(cells)))), 0.001))


def squeezed(data: bytes, separator: str) -> bytes:
    """Where blanks separate the fields, make each run of them one space."""
    if separator != " ":
        return data
    data = data.replace(b"\t", b" ")
    while b"  " in data:
        data = data.replace(b"  ", b" ")
    return data.replace(b" \n", b"\n").replace(b"\n ", b"\n").strip(b" ")


def split(data: bytes, separator: str, first_line: int, width: int = 0) -> Cells:
    """The cells of whole rows, without the blank lines."""
    text = data.decode()
    fields, lengths, lines = _split_plain(text, separator) or _split_quoted(
        text, separator, first_line
    )
    limits.check_columns(int(lengths.max(initial=0)))
    if len(lengths) * max(int(lengths.max(initial=0)), width) > 2**24 + 20 * len(fields):
        raise DataError(
            f"Line {first_line + lines[lengths.argmax()]} has {max(lengths.max(), width):,} "
            "fields, far more than the lines near it. Check the file and its --separator."
        )
    cells = Cells.ragged(fields, lengths, lines + first_line, width)
    return cells.rows((lengths > 1) | cells.occupied())


def _split_plain(text: str, separator: str) -> tuple[pl.Series, Array, Array] | None:
    """Split at every separator. None if quotes hide a separator or a line end."""
    rows = pl.Series(text.split("\n")[:-1], dtype=pl.String).str.split(separator)
    fields = rows.explode()
    if '"' in text:
        if not fields.str.contains(r'^[^"]*$|^\s*"[^"]*"\s*$').all():
            return None
        fields = fields.str.replace_all('"', "", literal=True)
    return fields, rows.list.len().to_numpy().astype(int), np.arange(len(rows))


def _split_quoted(text: str, separator: str, first_line: int) -> tuple[pl.Series, Array, Array]:
    csv.field_size_limit(limits.LINE_BYTES)
    # The extra line is swallowed if, and only if, a quote is still open.
    stream = io.StringIO(text + "\n", newline="\n")
    reader = csv.reader(stream, delimiter=separator, skipinitialspace=True)
    rows, ends = [], [0]
    for row in reader:
        spanned = reader.line_num - ends[-1]
        if spanned > 1 and (stream.tell() > len(text) or _swallows_rows(row, separator, spanned)):
            raise DataError(
                f'Line {first_line + ends[-1]} opens a quote (") that it does not close, '
                "so the lines after it run together. Close or remove the quote."
            )
        rows.append(row or [""])
        ends.append(reader.line_num)
    fields = pl.Series([cell for row in rows for cell in row], dtype=pl.String)
    return fields, np.array([len(row) for row in rows]), np.array(ends[:-1])


def _swallows_rows(row: list[str], separator: str, spanned: int) -> bool:
    """Whether a cell of several lines is really rows of data between two stray quotes."""
    digits = f"[0-9]{re.escape(separator)}|{re.escape(separator)}-?[0-9]"
    hidden = sum(len(re.findall(digits, cell)) for cell in row if "\n" in cell)
    return hidden >= max(len(row) - 2, 1) * (spanned - 1) and separator != " "
