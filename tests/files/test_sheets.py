import datetime
import re
import zipfile

import numpy as np
import openpyxl
import pytest
from numpy.testing import assert_array_equal

from tests.files.samples import NAMES, VALUES, codes, roles
from truepca.errors import DataError, LimitError, OptionError
from truepca.files import ReadOptions, limits, open_table

TABLE = [NAMES, *VALUES.tolist()]


@pytest.fixture
def book(tmp_path):
    def save(options=None, **sheets):
        workbook = openpyxl.Workbook()
        workbook.remove(workbook.active)
        for name, rows in sheets.items():
            sheet = workbook.create_sheet(name)
            sheet.sheet_state = "hidden" if name == "hidden" else "visible"
            for row in rows:
                sheet.append(row)
        workbook.save(tmp_path / "book.xlsx")
        table = open_table(tmp_path / "book.xlsx", ReadOptions(**options or {}))
        table.load()
        return table

    return save


def test_numbers_keep_every_digit(book):
    values = [[0.1234567890123456, 1e-14], [1.5e22, -2.000000000001], [3, 4]]
    assert book(data=[["a", "b"], *values]).load().values.tolist() == values


def test_a_table_away_from_the_corner_under_a_title(book):
    rows = [[], [None, "Survey"], [], *([None, None, *row] for row in TABLE)]
    table = book(data=rows)
    assert table.variables == NAMES
    assert_array_equal(table.load().values, VALUES)
    assert table.load().lines[0] == 5


def test_the_first_visible_sheet_with_a_table_is_read(book):
    sheets = {"notes": [["Read me"], ["Year", 2024]], "empty": [], "hidden": TABLE[:9]}
    table = book(**sheets, data=TABLE, more=TABLE[:5])
    assert table.reading().rows == 30
    assert "other_sheets" in codes(table.reading().notes)


def test_a_sheet_is_chosen_by_name_or_position(book):
    for sheet in ("more", 2, "2"):
        assert book({"sheet": sheet}, data=TABLE, more=TABLE[:5]).reading().rows == 4
    with pytest.raises(OptionError, match="Did you mean 'more'"):
        book({"sheet": "mroe"}, data=TABLE, more=TABLE)


def test_dates_and_truth_values_are_not_variables(book):
    rows = [[datetime.date(2024, 1, 1 + i), i % 2 == 0, i * 1.5, i * i] for i in range(5)]
    table = book(data=[["when", "ok", "a", "b"], *rows])
    assert roles(table) == {"when": "date", "ok": "group"}
    assert table.load().names[0] == "2024-01-01"


def test_numbers_typed_as_text_beside_true_numbers(book):
    rows = [["a", "b"], [1.234, "2,5"], [2.5, "1.234,5"], [4, "1.234"], [5, "#N/A"]]
    expected = [[1.234, 2.5], [2.5, 1234.5], [4, 1234], [5, np.nan]]
    assert_array_equal(book(data=rows).load().values, expected)


def test_an_odd_cell_far_down_is_named(book):
    with pytest.raises(DataError, match=r"Row 1502, column 'width': 'n\.d\.'"):
        book(data=[NAMES, *TABLE[1:] * 50, [1, "n.d.", 2]])


def test_open_document(tmp_path):
    def cell(value):
        if isinstance(value, str):
            return f'<table:table-cell office:value-type="string"><text:p>{value}</text:p>'
        return f'<table:table-cell office:value-type="float" office:value="{value}">'

    rows = ("".join(cell(value) + "</table:table-cell>" for value in row) for row in TABLE)
    body = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    with zipfile.ZipFile(tmp_path / "t.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr(
            "content.xml",
            f'<office:spreadsheet><table:table table:name="S">{body}</table:table>'
            "</office:spreadsheet>",
        )
    assert_array_equal(open_table(tmp_path / "t.ods").load().values, VALUES)


def test_an_empty_or_damaged_workbook_is_refused(book, read, tmp_path):
    with pytest.raises(DataError, match="empty"):
        book(data=[])
    with pytest.raises(DataError, match="damaged"):
        read((tmp_path / "book.xlsx").read_bytes()[:900], "cut.xlsx")


def test_a_stray_cell_in_the_far_corner_is_refused_before_it_is_loaded(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active["A1"], workbook.active["XFD1048576"] = 1, 2
    workbook.save(tmp_path / "far.xlsx")
    with pytest.raises(LimitError, match="XFD1048576"):
        open_table(tmp_path / "far.xlsx")


def test_the_expanded_size_is_limited(book, monkeypatch):
    monkeypatch.setattr(limits, "WORKBOOK_BYTES", 10_000)
    with pytest.raises(LimitError, match="expands to more than 10,000 bytes"):
        book(data=TABLE)


@pytest.mark.parametrize("declared", [b"", b'<dimension ref="A1:AMJ1048576"/>'])
@pytest.mark.parametrize("stray", [None, "x"])
def test_a_sheet_is_as_large_as_its_values_whatever_it_declares(tmp_path, declared, stray):
    workbook = openpyxl.Workbook()
    for row in TABLE:
        workbook.active.append(row)
    workbook.active.cell(1_000_000, 1024, stray).number_format = "0.00"
    workbook.save(tmp_path / "first.xlsx")
    path = tmp_path / "t.xlsx"
    with zipfile.ZipFile(tmp_path / "first.xlsx") as first, zipfile.ZipFile(path, "w") as second:
        for name in first.namelist():
            second.writestr(name, re.sub(rb"<dimension[^>]*>", declared, first.read(name)))
    if stray:
        with pytest.raises(LimitError, match="AMJ1000000"):
            open_table(path)
    else:
        assert_array_equal(open_table(path).load().values, VALUES)


def test_an_ods_sheet_with_a_far_stray_value_is_refused(tmp_path):
    cell = '<table:table-cell office:value-type="float" office:value="1"/>'
    gap = '<table:table-cell table:number-columns-repeated="1000"/>'
    with zipfile.ZipFile(tmp_path / "t.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr(
            "content.xml",
            f"<table:table><table:table-row>{cell}</table:table-row>"
            '<table:table-row table:number-rows-repeated="90000"/>'
            f"<table:table-row>{gap}{cell}</table:table-row></table:table>",
        )
    with pytest.raises(LimitError, match="so far apart"):
        open_table(tmp_path / "t.ods")
