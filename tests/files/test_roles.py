import numpy as np
import pytest
from numpy.testing import assert_array_equal

from tests.files.samples import NAMES, VALUES, codes, roles, text
from truepca.errors import DataError, OptionError
from truepca.files import Note, dominant_column

SERIALS = [str(7 * i + 100) for i in range(30)]
SHOPS = """id,day,shop,region,open,sales,staff,w,notes
11,2024-01-05,Acme,north,TRUE,1.5,3,1,
12,2024-01-06,Bolt,south,FALSE,2.5,4,2,
13,2024-01-07,Core,north,TRUE,,,1,
14,2024-01-08,Dune,,TRUE,4.5,9,3,
"""


def test_text_dates_and_identifiers_are_never_variables(read):
    table = read(SHOPS, weights="w")
    assert table.variables == ("sales", "staff")
    assert roles(table) == {
        "id": "numeric_id",
        "day": "date",
        "shop": "text",
        "region": "group",
        "open": "group",
        "w": "weights",
        "notes": "empty",
    }
    whole = table.load()
    assert whole.names.to_list() == ["11 2024-01-05", "12 2024-01-06", "14 2024-01-08"]
    assert whole.groups.to_list() == ["north", "south", None]
    assert whole.weights.tolist() == [1, 2, 3]


def test_a_row_with_no_measurement_is_left_out_and_counted(read):
    table = read(SHOPS, drop="w")
    reading = table.reading()
    assert (reading.rows, reading.empty_rows, reading.missing_cells) == (3, 1, 0)
    assert table.load().numbers.tolist() == [1, 2, 4]


@pytest.mark.parametrize(
    "name",
    ["id", "ID", "sample_id", "PatientID", "序号", "样本编号", "", "Unnamed: 0", "No.", "index"],
)
def test_a_numeric_identifier_names_the_rows(read, name):
    table = read(text(names=(name, *NAMES), labels=SERIALS))
    assert table.variables == NAMES
    assert table.load().names.to_list() == SERIALS


@pytest.mark.parametrize("name", ["acid", "lipid", "ID1", "humid", "idle", "count"])
def test_a_name_that_only_resembles_an_identifier_is_a_variable(read, name):
    assert read(text(names=(name, *NAMES), labels=SERIALS)).variables[0] == name


@pytest.mark.parametrize("name", ["NO", "index", "ID"])
def test_measurements_under_an_identifiers_name_are_a_variable(read, name):
    assert read(text(names=(name, "b", "c"))).variables[0] == name


def test_a_date_written_as_a_number_names_the_rows(read):
    days = [str(45000 + i) for i in range(30)]
    assert roles(read(text(names=("Date", *NAMES), labels=days))) == {"Date": "date"}


def test_labels_keep_their_spelling(read):
    table = read("id;place;x;y\n007;St. Paul, MN;1,5;NA\n010;NA;2,5;3\n")
    assert table.load().labels.rows() == [("007", "St. Paul, MN"), ("010", "NA")]


def test_an_accent_has_one_spelling(read):
    table = read("g,x\ncafé,1\ncafe\u0301,2\n")
    assert table.load().labels["g"].to_list() == ["café", "café"]


@pytest.mark.parametrize(
    "columns", [["sales", "staff"], "sales,staff", [6, 7], "6-7", "sales:staff", ["SALES", "7"]]
)
def test_columns_are_chosen_by_name_position_or_range(read, columns):
    table = read(SHOPS, columns=columns)
    assert table.variables == ("sales", "staff")
    assert roles(table)["w"] == "not_chosen"


def test_options_overrule_the_guesses(read):
    table = read(SHOPS, columns="staff,id", id="shop", group="w", supplementary="sales")
    whole = table.load()
    assert table.variables == ("staff", "id")
    assert whole.names[0] == "Acme"
    assert whole.groups.to_list() == ["1", "2", "1", "3"]
    assert_array_equal(whole.supplementary[:, 0], [1.5, 2.5, np.nan, 4.5])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"group": "regoin"}, "--group: there is no column 'regoin'. Did you mean 'region'"),
        ({"drop": "sales,stuff"}, "no column 'stuff'. Did you mean 'staff'"),
        ({"id": "zzz"}, "The choices are 'id', 'day'"),
        ({"drop": 0}, "Positions run from 1 to 9"),
        ({"drop": "w", "weights": "w"}, "both --weights and --drop"),
        ({"decimal": ";"}, "--decimal must be"),
        ({"encoding": "klingon"}, "--encoding 'klingon' is unknown"),
        ({"sheet": "1"}, "only to a workbook"),
    ],
)
def test_a_wrong_option_is_explained(read, options, message):
    with pytest.raises(OptionError, match=message):
        read(SHOPS, **options)


@pytest.mark.parametrize("weight", ["-1", ""])
def test_a_bad_weight_is_named(read, weight):
    with pytest.raises(DataError, match="Line 3, column 'w': a weight"):
        read(f"x,y,w\n1,2,1\n3,4,{weight}\n", weights="w")


@pytest.mark.parametrize("word", ["<0.1", "n.d."])
def test_a_column_that_is_mostly_below_the_limit_is_not_taken_for_text(read, word):
    content = "a,b\n" + f"1,{word}\n" * 20 + "2,0.4\n3,0.7\n4,0.9\n"
    with pytest.raises(DataError, match=r"Line 2, column 'b'.*--na"):
        read(content)


def test_mixed_units_are_refused(read):
    with pytest.raises(DataError, match=r"Line 32, column 'length': '5\.5 mm'"):
        read(text(number="{} cm".format) + "5.5 mm,1 cm,1 cm\n")


def test_a_missing_cell_is_named_where_none_is_allowed(read):
    with pytest.raises(DataError, match=r"Line 32, column 'width'.*--missing impute"):
        read(text() + "1,,3\n").data(complete=True)


def test_a_likely_missing_value_code_is_pointed_out(read):
    content = text() + "-200,1,2000\n" * 3
    (hint,) = read(content).reading().hints
    assert hint == Note("missing_code", {"value": "-200", "columns": ["length"]})
    assert not read(content, na=-200).reading().hints
    assert not read(text()).reading().hints


def test_a_table_with_features_in_rows_is_pointed_out(read):
    rng = np.random.default_rng(4)
    counts = rng.poisson(np.exp(rng.normal(3, 2, (400, 1))), (400, 6))
    content = text(counts, ["gene", *"abcdef"], labels=[f"g{i}" for i in range(400)])
    assert codes(read(content).reading().hints) == ["maybe_transposed"]
    assert not read(content, transpose=True).reading().hints


def test_a_numeric_class_is_pointed_out(read):
    table = read(text(names=("class", *NAMES), labels=["1", "2", "3"] * 10))
    assert "--group class" in str(table.reading().hints[0])


def test_a_dominant_column_is_pointed_out():
    (hint,) = dominant_column(NAMES, VALUES.var(axis=0))
    assert hint.params["column"] == "mass"
    assert not dominant_column(NAMES, np.array([3.0, 1, 1]))


def test_a_note_renders_in_another_language():
    note = Note("percent", {"columns": list("abcdefgh")})
    assert note.render({"percent": "百分数：{columns}"}) == "百分数：a, b, c, d, e, f, ... (+2)"


def test_the_first_rows_may_have_no_measurement(read):
    table = read("site,a,b\nx,NA,NA\ny,,\nz,1,2\nw,3,5\n")
    assert codes(table.reading().notes) == ["empty_rows"]
    assert table.load().numbers.tolist() == [3, 4]
