import numpy as np
import pytest
from numpy.testing import assert_array_equal

from tests.files.samples import NAMES, VALUES, codes, roles, text
from truepca.errors import DataError

SPECTRA = np.round(np.random.default_rng(3).random((12, 10)), 4)
LABELS = [f"s{i}" for i in range(12)]


@pytest.mark.parametrize(
    "names",
    [
        [str(900 + 2 * i) for i in range(10)],
        [f"{4000 - 1.9286 * i:.2f}" for i in range(10)],
        [str(i) for i in range(10)],
        ["443", "490", "560", "665", "705", "740", "783", "842", "865", "945"],
        ["2019", "2020", "2021"],
        ["0", "1", "2"],
    ],
    ids=lambda names: "-".join(names[:2]),
)
@pytest.mark.parametrize("corner", [None, "", "oil"])
def test_a_header_of_numbers_is_a_header(read, names, corner):
    values = SPECTRA[:, : len(names)]
    if corner is None:
        table = read(text(values, names))
    else:
        table = read(text(values, [corner, *names], labels=LABELS))
    assert list(table.variables) == names
    assert_array_equal(table.load().values, values)


def test_a_header_of_numbers_between_a_title_and_units(read):
    head, body = text(SPECTRA, [str(900 + i) for i in range(10)]).split("\n", 1)
    table = read(f"Absorbance\n\n{head}\n{','.join(['nm'] * 10)}\n{body}")
    assert table.variables[0] == "900"
    assert_array_equal(table.load().values, SPECTRA)


@pytest.mark.parametrize(
    "values",
    [
        VALUES,
        SPECTRA,
        np.sort(SPECTRA, axis=1),
        np.array([[1, 2, 3], [4, 5, 6], [7, 8, 10]]),
        np.array([[1, 2, 3, 4], [2, 1, 5, 3], [4, 4, 1, 2], [5, 3, 2, 2]]),
        np.array([[0, 0], [1.5, 2.5], [3.5, 1.25]]),
        np.array([[1, 2], [3, 4]]),
        VALUES[:, :1],
        VALUES[:1],
    ],
    ids=range(9),
)
def test_without_a_header_the_first_row_is_data(read, values):
    table = read(text(values, None))
    assert table.variables[0] == "V1"
    assert_array_equal(table.load().values, values)


def test_a_named_first_row_is_data(read):
    assert_array_equal(read(text(SPECTRA, None, labels=LABELS)).load().values, SPECTRA)


def test_a_first_row_with_gaps_is_data(read):
    table = read("NA,,0.5\n" + text(names=None))
    assert_array_equal(table.load().values[0], [np.nan, np.nan, 0.5])


def test_a_first_row_that_could_be_either_is_asked_about(read):
    content = "7000,9000,8000\n" + text(SPECTRA[:, :3], None)
    with pytest.raises(DataError, match=r"Line 1 .*--header or --no-header"):
        read(content)
    assert read(content, header=True).variables == ("7000", "9000", "8000")
    assert read(content, header=False).reading().rows == 13


@pytest.mark.parametrize("row", ["n.d.,0.5", "<0.1,0.5", "0.5,ca. 0.4"])
def test_an_odd_cell_does_not_make_the_first_row_a_header(read, row):
    with pytest.raises(DataError, match=r"Line 1.*--na"):
        read(f"{row}\n" + text(SPECTRA[:, :2], None))


@pytest.mark.parametrize("separator", [",", "\t", " "])
@pytest.mark.parametrize("name", ['"{}"', "r{}"])
def test_a_header_one_field_short_leaves_the_first_column_to_name_the_rows(read, separator, name):
    table = read(text(separator=separator, labels=[name.format(i + 1) for i in range(30)]))
    assert table.variables == NAMES
    assert table.ids == ("row",)
    assert_array_equal(table.load().values, VALUES)


def test_a_short_header_with_trailing_separators(read):
    table = read(text(labels=[str(i) for i in range(30)]).replace("\n", ",\n"))
    assert table.variables == NAMES
    assert_array_equal(table.load().values, VALUES)


def test_a_short_header_over_measurements_is_refused(read):
    with pytest.raises(DataError, match="has 2 names, but the rows below it have 3"):
        read(text(names=NAMES[:2]))


def test_repeated_and_blank_names_are_told_apart(read):
    table = read(text(SPECTRA[:, :5], ["x", "x", "", "x_2", "x"]))
    assert table.variables == ("x", "x_3", "V3", "x_2", "x_4")
    assert "renamed" in codes(table.reading().notes)


def test_names_that_also_spell_missing(read):
    assert read(text(names=("Na", "K", "None"))).variables == ("Na", "K", "None")


def test_a_name_that_spans_two_header_rows(read):
    table = read("site,Size,,Weight\n" + text(SPECTRA[:, :3], ("", *NAMES), labels=LABELS))
    assert table.variables == NAMES
    assert roles(table) == {"site": "id"}


def test_lines_can_be_skipped(read):
    assert read("1,2,3\n4,5,6\n" + text(), skip=2).variables == NAMES


def test_no_header_does_not_hide_a_row_of_words(read):
    with pytest.raises(DataError, match="Line 1, column 'V1': 'length' is not a number"):
        read(text(), header=False)


def test_a_named_first_row_with_gaps_is_data(read):
    assert read("A,1,,\nB,3,4,5\nC,2,1,1\n").reading().rows == 3


def test_codes_over_counts_are_asked_about(read):
    with pytest.raises(DataError, match="--header or --no-header"):
        read("gene,101,205,103\nA,1,2,1\nB,3,1,2\nC,2,2,0\nD,5,1,1\n")
