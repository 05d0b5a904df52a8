"""A text file as pieces of UTF-8 that end where a row ends."""

import bz2
import codecs
import gzip
import lzma
import math
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import charset_normalizer

from truepca.errors import DataError
from truepca.files import limits

_COMPRESSED: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"\xfd7zXZ": lzma.open,
    **{b"BZh%d1AY" % level: bz2.open for level in range(1, 10)},
}
# What to look for, and what to decode it as.
_ENCODINGS = {"ascii": "utf_8", "utf_8": "utf_8", "gb2312": "gb18030"} | {
    name: name for name in ("cp1252", "gb18030", "utf_16", "utf_16_le", "utf_16_be", "utf_32")
}


@contextmanager
def unpacked(path: Path) -> Iterator[tuple[IO[bytes], IO[bytes]]]:
    """The file's content, decompressed if need be, and the file itself."""
    with path.open("rb") as raw:
        start = raw.peek(8)
        opener = next((o for magic, o in _COMPRESSED.items() if start.startswith(magic)), None)
        try:
            yield (opener(raw) if opener else raw), raw
        except (EOFError, zlib.error, gzip.BadGzipFile, lzma.LZMAError) as error:
            raise DataError(f"The compressed file is damaged or cut short: {error}.") from None


class TextFile:
    def __init__(self, path: Path, encoding: str | None) -> None:
        self.path = path
        self.encoding = encoding  # None for as long as the file has been plain ASCII

    def pieces(self, size: int) -> Iterator[tuple[bytes, float]]:
        """Whole rows with \\n line ends, and the share of the file that has been read."""
        rest = b""
        for data, done in self._utf8(size):
            cut = _last_row_end(data, rest.count(b'"') % 2)
            if cut:
                yield _unix(b"".join([rest, memoryview(data)[:cut]])), done
                rest = data[cut:]
            else:
                rest += data
            advice = "Check that the file is a table of text, and its --encoding."
            limits.check(len(rest), limits.LINE_BYTES, "A line has more than {} bytes", advice)
        if rest:
            yield _unix(rest).removesuffix(b"\n") + b"\n", 1.0

    def _utf8(self, size: int) -> Iterator[tuple[bytes, float]]:
        total = max(self.path.stat().st_size, 1)
        decoder = None
        with unpacked(self.path) as (stream, raw):
            while data := stream.read(size):
                if decoder is None and not (self.encoding is None and _plain(data)):
                    self.encoding = self.encoding or _encoding_of(data, stream.peek(4))  # type: ignore[attr-defined]
                    decoder = codecs.getincrementaldecoder(_with_bom(self.encoding))()
                if decoder is not None:
                    data = self._recode(decoder, data)
                yield data, min(raw.tell() / total, 1.0)
        if decoder is not None:
            self._recode(decoder, b"")

    def _recode(self, decoder: codecs.IncrementalDecoder, data: bytes) -> bytes:
        try:
            return decoder.decode(data, final=not data).encode()
        except UnicodeError as error:
            raise DataError(
                f"The file is not {self.encoding} text throughout ({error}). "
                "Name its encoding with --encoding, or save it as UTF-8."
            ) from None


def _plain(data: bytes) -> bool:
    return data.isascii() and b"\0" not in data[:4]


def _encoding_of(data: bytes, following: bytes) -> str:
    whole_lines = data[: data.rfind(b"\n") + 1] if following and b"\0" not in data[:200] else data
    found = charset_normalizer.from_bytes(
        whole_lines or data, cp_isolation=[*_ENCODINGS], threshold=math.inf
    )
    # Not `found.best()`: it judges by language, and takes a UTF-8 header such as α² for Chinese.
    certain = "utf_8" if b"\0" not in data[:4] else None  # UTF-16 digits are valid UTF-8 too
    ranked = [
        (_ENCODINGS[name] != certain, match.chaos, [*_ENCODINGS].index(name), _ENCODINGS[name])
        for match in found
        for name in match.could_be_from_charset
    ]
    if not ranked:
        raise DataError(
            "This is not a table in a known format, or its text has an unusual encoding, "
            "which --encoding can name."
        )
    return min(ranked)[-1]


def _with_bom(encoding: str) -> str:
    return "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding


def _unix(data: bytes) -> bytes:
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data


def _last_row_end(data: bytes, open_quotes: int) -> int:
    """The offset after the last line end that is not inside quotes; 0 if there is none."""
    newline = b"\n" if b"\n" in data else b"\r"
    last = end = data.rfind(newline, 0, len(data) - (newline == b"\r"))
    if last < 0 or not (open_quotes or b'"' in data):
        return last + 1
    quotes = open_quotes + data.count(b'"', 0, end)
    for _ in range(1000):
        if quotes % 2 == 0:
            return end + 1
        previous = data.rfind(newline, 0, end)
        if previous < 0:
            break
        quotes -= data.count(b'"', previous, end)
        end = previous
    return last + 1  # a stray quote, as in 5" pipe
