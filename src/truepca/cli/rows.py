"""What the commands that write one row for each row of a table have in common."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

from truepca.cli.results import counted
from truepca.cli.terminal import progress_bar, show_json, tell
from truepca.errors import OptionError

if TYPE_CHECKING:
    from truepca.files import Reading, Table
    from truepca.files.writers import Part

_OUTPUT_CELLS = 2**21
_WORTH_TELLING = (
    *("by_position", "other_sheets", "missing_cells"),
    *("empty_rows", "summary_rows", "skipped_lines"),
)


def destination(out: Path | None, inputs: Sequence[Path], as_json: bool) -> Path | None:
    """The checked file to write, or None for standard output."""
    from truepca import files

    if out is None or str(out) in ("-", "/dev/stdout"):
        if as_json:
            raise OptionError("--json takes standard output, so name a file for the rows with -o.")
        return None
    files.check_output(out, inputs)
    files.check_format(out)
    return out


def write_mapped(
    table: "Table",
    mapping: Callable[[Any], Any],
    names: Sequence[str],
    out: Path | None,
    *,
    complete: bool,
) -> None:
    """Stream a table through `mapping` into the columns `names`, with its labels beside them."""
    from truepca import files

    if out is not None and out.suffix.lower() == ".xlsx":
        from truepca.files.workbook import check_rows

        check_rows(table.reading().rows + 1)  # counting is far quicker than writing

    def parts() -> Iterator["Part"]:
        step = max(_OUTPUT_CELLS // len(names), 256)  # a few scores may stand for a very wide row
        for chunk in table.chunks(complete=complete):
            for start in range(0, len(chunk), step):
                part = chunk if len(chunk) <= step else chunk.take(slice(start, start + step))
                yield part.labels, mapping(part.values)

    with progress_bar(table) if out else nullcontext():
        files.write_rows(out, names, parts())


def notes_to_tell(reading: "Reading") -> list[str]:
    notes = [str(note) for note in reading.notes if note.code in _WORTH_TELLING]
    return notes + [str(hint) for hint in reading.hints if hint.code == "missing_code"]


def report_written(table: "Table", names: Sequence[str], out: Path | None, as_json: bool) -> None:
    reading = table.reading()
    notes = notes_to_tell(reading)
    if as_json:
        counts = {"rows": reading.rows, "empty_rows": reading.empty_rows}
        show_json(counts | {"columns": list(names), "output": str(out), "notes": notes})
        return
    for note in notes:
        tell(note)
    if out is not None:
        tell(f"Wrote {counted(reading.rows, 'row')} of {counted(len(names), 'number')} to {out}.")
