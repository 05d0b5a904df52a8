"""Delimited text of any size. Polars parses the clean pieces; the others are read cell by cell."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import polars as pl

from truepca.errors import DataError
from truepca.files import fields
from truepca.files.cells import Cells, stripped
from truepca.files.decimal import check_split_decimals
from truepca.files.grid import Block, Grid
from truepca.files.layout import find_layout
from truepca.files.notes import Note
from truepca.files.numbers import Glance
from truepca.files.options import ReadOptions
from truepca.files.profiles import profile_cells
from truepca.files.text import TextFile
from truepca.files.textual import Converter

PIECE_BYTES = 8 * 2**20
SAMPLE_BYTES = 2**18
_SAMPLE_LINES = 100  # unless they fill a whole piece; never fewer than _FEWEST_LINES
_FEWEST_LINES = 8
_WIDE = 2000  # beyond this, Polars' cost for each column outweighs its parsing
_SWAP_MARKS = bytes.maketrans(b".,", b",.")


class DelimitedGrid(Grid):
    unit = "Line"

    def __init__(self, path: Path, options: ReadOptions) -> None:
        self._file = TextFile(path, options.encoding)
        head, share = self._head(options.skip)
        skip = options.skip
        if declared := fields.declared_separator(head):
            head, skip = _after_lines(head, 1), skip + 1
        self.separator = options.separator or declared or fields.find_separator(head)
        sample = fields.split(fields.squeezed(head, self.separator), self.separator, skip + 1)
        sample = sample.rows(sample.occupied())
        layout = find_layout(sample, options)
        super().__init__(layout.header, layout.width, layout.notes)
        if self._file.encoding not in (None, "utf_8", options.encoding):
            self.notes.insert(0, Note("encoding", {"encoding": self._file.encoding}))
        if layout.start >= sample.height:
            raise DataError("The table has a header but no rows.")
        if self.separator == "," and layout.header is None and options.header is None:
            check_split_decimals(sample, layout.start)
        body = sample.between(layout.start)
        self._first_line = int(body.lines[0])
        self.estimated_rows = int(body.height / share)
        self._learn(body, options)

    def _head(self, skip: int) -> tuple[bytes, float]:
        head, done = b"", 1.0
        for piece, done in self._file.pieces(SAMPLE_BYTES):  # noqa: B007
            head += _after_lines(piece, skip)
            skip = max(skip - piece.count(b"\n"), 0)
            enough = _FEWEST_LINES if len(head) > PIECE_BYTES // 4 else _SAMPLE_LINES
            if head.count(b"\n") >= enough and head.strip():
                break
        return head, done

    def _learn(self, body: Cells, options: ReadOptions) -> None:
        width = len(self.names)
        body = Cells.ragged(body.text, np.full(body.height, body.width), body.lines, width)
        self._sample = body.columns(range(width))
        self.profiles = profile_cells(self._sample, options.missing_codes)
        self._converter = Converter(self, options, self.separator)
        self._codes = options.missing_codes
        numeric = [index for index, profile in enumerate(self.profiles) if profile.kind == "number"]
        self._needed = max(numeric, default=0) + 1  # a row may stop after its last number

    def cells(self) -> Iterator[Cells]:
        """Every row, as text."""
        line = self._first_line
        for piece, _ in self._pieces():
            yield self._split(piece, line)[0]
            line += piece.count(b"\n")

    def blocks(self, numeric: Sequence[int], labels: Sequence[int]) -> Iterator[Block]:
        sample = self._sample.columns(numeric)
        if numeric:
            self._converter.settle(sample, numeric)
        blank = self._usual_blank(sample)
        plain = len(self.names) <= _WIDE and not any(
            self.profiles[i].percent or self.profiles[i].unit for i in numeric
        )
        line = self._first_line
        for piece, done in self._pieces():
            frame = self._parse_clean(piece, numeric, blank) if plain else None
            if frame is None:
                cells, remarks = self._split(piece, line)
                block = self._converter.block(cells, numeric, labels, done)
                block.remarks.extend(remarks)
                line += piece.count(b"\n")
            else:
                chosen = frame[:, list(numeric)].to_numpy(writable=True) if numeric else np.empty(0)
                values = chosen.astype(float, copy=False)
                text = [self._label(frame.to_series(index)) for index in labels]
                lines = np.arange(line, line + frame.height)
                block = Block(values.reshape(frame.height, len(numeric)), text, lines, done)
                line += frame.height
            yield block

    def _pieces(self) -> Iterator[tuple[bytes, float]]:
        skip = self._first_line - 1
        for piece, done in self._file.pieces(PIECE_BYTES):
            if skip:
                rest = _after_lines(piece, skip)
                piece, skip = rest, 0 if rest else skip - piece.count(b"\n")
            if piece:
                yield fields.squeezed(piece, self.separator), done

    def _usual_blank(self, sample: Cells) -> str | None:
        """How this file spells a missing number, unless it leaves the cell empty."""
        glance = Glance.at(sample, self._codes)
        blanks = sample.text.filter((~glance.number & ~glance.word & sample.filled()).ravel())
        return str(blanks.mode().sort()[0]) if len(blanks) else None

    def _parse_clean(
        self, piece: bytes, numeric: Sequence[int], blank: str | None
    ) -> pl.DataFrame | None:
        """Parse a piece in which every row is one whole line of plain numbers, or give up."""
        decimal = self._converter.decimal
        if decimal == ",":
            if self.separator in ".,":
                return None
            # Polars' own decimal_comma would read the thousands in 1.234 as decimals.
            piece = piece.translate(_SWAP_MARKS)
        schema: dict[str, type[pl.DataType]] = {str(i): pl.String for i in range(len(self.names))}
        schema |= {str(index): pl.Float64 if decimal else pl.Int64 for index in numeric}
        try:
            frame = pl.read_csv(
                piece,
                has_header=False,
                separator=self.separator,
                schema=schema,
                null_values={str(index): blank for index in numeric} if blank else None,
            )
        except (pl.exceptions.PolarsError, OSError):  # the latter if it starts like zlib data
            return None
        quoted = b'"' in piece
        if quoted and frame.height != piece.count(b"\n"):
            return None
        # Polars pads a short row in silence.
        if frame.to_series(self._needed - 1).null_count():
            separators = piece.count(self.separator.encode())
            if quoted:
                text = frame.select(
                    pl.col(pl.String).str.count_matches(self.separator, literal=True).sum()
                )
                separators -= sum(text.row(0)) if text.width else 0
            if separators != frame.height * (frame.width - 1):
                return None
        return frame

    def _label(self, text: pl.Series) -> pl.Series:
        if self._converter.decimal == ",":
            text = text.str.replace_many([".", ","], [",", "."])
        return stripped(text).replace("", None)

    def _split(self, piece: bytes, line: int) -> tuple[Cells, list[int]]:
        """The rows of a piece, checked for length, and the lines that are only remarks."""
        width = len(self.names)
        cells = fields.split(piece, self.separator, line, width)
        filled = cells.filled()
        odd = ((cells.lengths < self._needed) & filled.any(axis=1)) | filled[:, width:].any(axis=1)
        for row in np.flatnonzero(odd):
            if not self._converter.is_remark(cells.row(row)):
                raise DataError(
                    f"Line {cells.lines[row]} has {cells.lengths[row]} fields, but the table has "
                    f"{width} columns separated by {self.separator!r}. Correct the line (text that "
                    "holds the separator needs quotes), or set --separator."
                )
        return cells.rows(~odd).columns(range(width)), cells.lines[odd].tolist()


def _after_lines(data: bytes, count: int) -> bytes:
    parts = data.split(b"\n", count)
    return parts[count] if len(parts) > count else b""
