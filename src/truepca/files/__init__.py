"""Tables in and out."""

from truepca.files.chunk import Chunk
from truepca.files.formats import open_table
from truepca.files.guard import check_folder, check_output, default_folder, output_folder
from truepca.files.hints import dominant_column
from truepca.files.matching import open_for_model, score_names, variable_names
from truepca.files.notes import Note, Reading
from truepca.files.options import ReadOptions
from truepca.files.recipe import Recipe, load_model, save_model
from truepca.files.table import Table
from truepca.files.writers import check_format, write_frames, write_rows

__all__ = [
    "Chunk",
    "Note",
    "ReadOptions",
    "Reading",
    "Recipe",
    "Table",
    "check_folder",
    "check_format",
    "check_output",
    "default_folder",
    "dominant_column",
    "load_model",
    "open_for_model",
    "open_table",
    "output_folder",
    "save_model",
    "score_names",
    "variable_names",
    "write_frames",
    "write_rows",
]
