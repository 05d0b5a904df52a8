"""Tables in and out."""

from truepca.files.chunk import Chunk
from truepca.files.formats import open_table
from truepca.files.notes import Note, Reading
from truepca.files.options import ReadOptions
from truepca.files.table import Table

__all__ = ["Chunk", "Note", "ReadOptions", "Reading", "Table", "open_table"]
