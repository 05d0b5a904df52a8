import bz2
import csv
import gzip
import io
import lzma

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from tests.files.samples import NAMES, VALUES, codes, roles, text
from truepca.errors import DataError, LimitError
from truepca.files import limits, open_table

CLEAN = text()
HEAD, BODY = CLEAN.split("\n", 1)
ONE_ROUNDING = 3e-16  # a percentage is divided by 100


def european(number):
    return f"{number:,.2f}".translate(str.maketrans(".,", ",."))


def after_line(number, extra):
    lines = CLEAN.splitlines(keepends=True)
    return "".join([*lines[:number], extra, *lines[number:]])


SAVED_AS = {
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16 without a bom": CLEAN.encode("utf-16-le"),
    "big-endian utf-16": "\ufeff".encode("utf-16-be") + CLEAN.encode("utf-16-be"),
    "gzip": gzip.compress(CLEAN.encode()),
    "bzip2": bz2.compress(CLEAN.encode()),
    "fast bzip2": bz2.compress(CLEAN.encode(), 1),
    "xz": lzma.compress(CLEAN.encode()),
    "windows line ends": CLEAN.replace("\n", "\r\n"),
    "doubled carriage returns": CLEAN.replace("\n", "\r\r\n"),
    "old mac line ends": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "dos end mark": CLEAN + "\x1a",
    "semicolons": text(separator=";"),
    "tabs": text(separator="\t"),
    "names lined up with extra tabs": "length\t\twidth\t\tmass\n" + BODY.replace(",", "\t"),
    "pipes": text(separator="|"),
    "spaces": text(separator=" "),
    "aligned": text(separator=" ", number="{:12.2f}".format),
    "comma and space": text(separator=", "),
    "padded": text(separator=" ; "),
    "quoted": text(number='"{}"'.format),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators below the header": HEAD + "\n" + BODY.replace("\n", ",\n"),
    "trailing separator in the header": HEAD + ",\n" + BODY,
    "leading separators": "".join(f",{line}\n" for line in CLEAN.splitlines()),
    "declared separator": "sep=;\n" + text(separator=";"),
    "decimal commas": text(separator=";").replace(".", ","),
    "decimal commas and tabs": text(separator="\t").replace(".", ","),
    "decimal commas and spaces": text(separator=" ").replace(".", ","),
    "quoted decimal commas": text(number=lambda x: f'"{x}"'.replace(".", ",")),
    "thousands commas": text(number='"{:,.2f}"'.format),
    "thousands points": text(separator=";", number=european),
    "thousands spaces": text(separator=";", number=lambda x: european(x).replace(".", "\u202f")),
    "thousands apostrophes": text(number=lambda x: f"{x:,}".replace(",", "'")),
    "currency": text(number="${}".format),
    "units in cells": text(number="{} cm".format),
    "typographic minus": CLEAN.replace("-", "−"),
    "accountants' negatives": text(number=lambda x: f"({-x})" if x < 0 else str(x)),
    "fortran exponents": text(separator=" ", number=lambda x: f"{x:.8E}".replace("E", "D")),
    "title": "Field survey, spring 2024\n\n" + CLEAN,
    "padded title": "Field survey,,\n,,\n" + CLEAN,
    "title over spaces": "Field survey of the whole valley\n" + text(separator=" "),
    "title with a year": "Survey, spring, 2024\n\n" + CLEAN,
    "title of as many words as columns": "Field survey 2024\n" + text(separator=" "),
    "year for a title": "2024,,\n" + CLEAN,
    "unnamed totals": CLEAN + ",".join(f"{total:.2f}" for total in VALUES.sum(axis=0)),
    "export details": "Instrument,XR-5\nSamples,30\nGain:,2.5\n\n" + CLEAN,
    "padded export details": "Instrument,XR-5,\nSamples,30,\n,,\n" + CLEAN,
    "many comments": "# made by hand, 3 columns\n" * 250 + CLEAN,
    "commented header": "# " + text(separator=" "),
    "commented header with commas": "# " + CLEAN,
    "comment among rows": after_line(9, "# recalibrated at 12, 13, 14\n"),
    "units": f"{HEAD}\ncm,cm,g\n{BODY}",
    "units in brackets": f"{HEAD}\n(cm),(mm),(g)\n{BODY}",
    "some units": f"{HEAD}\n,,g\n{BODY}",
    "names over groups of columns": "Size,,Weight\n" + CLEAN,
    "blank lines": "\n\n" + after_line(4, "\n  \n") + "\n\n",
    "empty rows": after_line(4, ",,\n") + ",,\n,,\n",
    "footnote": CLEAN + "\nSource: the survey of 2024\n",
    "header repeated": after_line(12, HEAD + "\n"),
    "totals": CLEAN + f"Total,{VALUES[:, 1].sum()},{VALUES[:, 2].sum()}\n",
}


@pytest.mark.parametrize("way", SAVED_AS)
def test_a_file_as_people_save_it_reads_like_the_clean_one(read, way):
    table = read(SAVED_AS[way])
    assert table.variables == NAMES
    assert_array_equal(table.load().values, VALUES)


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("gbk", ("长度", "宽度", "质量")),
        ("gbk", ("x", "y", "身高")),
        ("gbk", ("国内生产总值", "居民消费水平", "固定资产投资")),
        ("latin-1", ("Température", "Humidité", "Durée")),
        ("latin-1", ("Länge", "Größe", "Maße")),
        ("latin-1", ("año", "b", "c")),
        ("latin-1", ("T (°C)", "d (µm)", "c")),
        ("cp1252", ("prix €", "b", "œuf")),
        ("utf-8", ("é", "b", "c")),
        ("utf-8", ("长度", "Ширина", "질량")),
        ("utf-8", ("α²", "b", "c")),
        ("utf-8", ("ÅÄÖ", "±", "ρ")),
        ("gbk", ("王喆", "深圳", "身高")),
        ("utf-16", ("长度", "宽度", "质量")),
    ],
)
def test_names_survive_their_encoding(read, encoding, names):
    assert read(text(names=names).encode(encoding)).variables == names


def test_an_unusual_encoding_can_be_named(read):
    names = ("длина", "ширина", "масса")
    assert read(text(names=names).encode("cp1251"), encoding="cp1251").variables == names


def test_the_wrong_encoding_is_refused(read):
    with pytest.raises(DataError, match="--encoding"):
        read(text(names=("é", "b", "c")).encode("latin-1"), encoding="utf-8")


def test_percentages_are_fractions(read):
    table = read(text(number="{}%".format))
    assert_allclose(table.load().values, VALUES / 100, rtol=ONE_ROUNDING)
    assert "percent" in codes(table.reading().notes)


@pytest.mark.parametrize(
    "spelling", ["", " ", "NA", "n/a", "NaN", "NULL", "?", "-", ".", "#DIV/0!"]
)
def test_the_usual_spellings_of_missing(read, spelling):
    table = read(CLEAN + f"1,{spelling},3\n")
    assert_array_equal(table.load().values[-1], [1, np.nan, 3])
    assert table.reading().missing_cells == 1


def test_a_numeric_code_matches_however_it_is_written(read):
    table = read("a;b\n1,5;-200\n-200,0;2\n3;n.d.\n4;5\n", na=[-200, "n.d."])
    assert_array_equal(table.load().values, [[1.5, np.nan], [np.nan, 2], [3, np.nan], [4, 5]])


@pytest.mark.parametrize(
    ("content", "cell"),
    [
        ("a;b\n1.234;5\n2.345;6\n987;7\n", "1.234"),
        ("a\tb\n1,234\t5\n2,345\t6\n3,456\t7\n", "1,234"),
        ("a;b\n1,234;5\n955;6\n3,456;7\n", "1,234"),
        ("a\tb\n1.250\t5\n955\t6\n3.456\t7\n", "1.250"),
    ],
)
def test_a_mark_that_could_mean_either_is_asked_about(read, content, cell):
    with pytest.raises(DataError, match=f"Line 2, column 'a'.*'{cell}'.*--decimal"):
        read(content)
    mark, digits = cell[1], int(cell[0] + cell[2:])
    assert read(content, decimal=mark).load().values[0, 0] == digits / 1000
    assert read(content, decimal={".": ",", ",": "."}[mark]).load().values[0, 0] == digits


@pytest.mark.usefixtures("small_pieces")
class TestTheLastRowOfALargeFile:
    values = np.round(np.random.default_rng(1).normal(size=(2000, 3)), 4)
    start = text(values)

    @pytest.mark.parametrize(
        ("row", "message"),
        [
            ("1,n.d.,3", r"Line 2002, column 'width': 'n\.d\.' is not a number.*--na n\.d\."),
            ("1,2,<0.1", r"Line 2002, column 'mass': '<0\.1' is not a number.*--na '<0\.1'"),
            ("1,10²,3", "Line 2002.*not a number"),
            ('1,"2,5",3', "Line 2002.*--decimal"),
            ("1,2%,3", "Line 2002.*percent sign"),
            ("1,inf,3", "Line 2002, column 'width'.*infinite"),
            ("1,2", "Line 2002 has 2 fields"),
            ("1;2;3", "Line 2002 has 1 field"),
            ("1,2,3,5", "Line 2002 has 4 fields"),
            ('1,"2,3\n4,5,6', "Line 2002 opens a quote"),
        ],
    )
    def test_an_odd_cell_is_named(self, read, row, message):
        with pytest.raises(DataError, match=message):
            read(self.start + row + "\n")

    def test_line_numbers_count_blank_lines_and_lines_within_cells(self, read):
        labels = ['"two\nlines"'] * 2000
        content = text(self.values, ("name", *NAMES), labels=labels) + "\n\nx,1,oops,3\n"
        with pytest.raises(DataError, match="Line 4004, column 'width'"):
            read(content)

    def test_thousands_are_not_read_as_decimals(self, read):
        content = text(self.values, separator=";").replace(".", ",") + "1.234;2;3\n"
        assert_array_equal(read(content).load().values, [*self.values, [1234, 2, 3]])

    def test_the_first_decimal_mark(self, read):
        whole = text(np.arange(6000).reshape(-1, 3) % 7, separator=";")
        assert read(whole + "1,5;2;3\n").load().values[-1, 0] == 1.5
        with pytest.raises(DataError, match=r"Line 2002.*--decimal"):
            read(whole + "1.500;2;3\n")

    def test_the_first_accent(self, read):
        content = text(self.values, ("name", *NAMES), labels=["x"] * 2000) + "Besançon,1,2,3\n"
        assert read(content.encode("latin-1")).load().labels["name"][-1] == "Besançon"

    def test_the_first_value_of_a_column(self, read):
        start = "a,b,late,remark\n" + "1.5,2,,\n" * 2000
        table = read(start + "1,2,3,checked\n")
        assert table.variables == ("a", "b", "late")
        assert table.load().labels["remark"][-1] == "checked"

    def test_a_column_that_only_starts_as_text(self, read):
        content = "a,b\n" + "1.5,pending\n" * 900 + "2.5,3.5\n" * 1100
        with pytest.raises(DataError, match=r"Line 2, column 'b': 'pending'.*--na"):
            read(content)
        assert read(content, na="pending").variables == ("a", "b")

    def test_totals(self, read):
        labelled = text(self.values + 5, ("name", *NAMES), labels=[f"r{i}" for i in range(2000)])
        total = ",".join(f"{x:.1f}" for x in (self.values + 5).sum(axis=0))
        table = read(f"{labelled}Total,{total}\n")
        assert table.reading().rows == 2000
        assert "summary_rows" in codes(table.reading().notes)

    def test_every_pass_gives_the_same_rows(self, tmp_path):
        (tmp_path / "t.csv").write_text(self.start)
        table = open_table(tmp_path / "t.csv")
        for _ in range(2):
            chunks = list(table.chunks())
            assert len(chunks) > 3
            assert_array_equal(np.vstack([chunk.values for chunk in chunks]), self.values)
            assert_array_equal(np.hstack([chunk.lines for chunk in chunks]), np.arange(2, 2002))


def test_a_row_that_is_only_named_total_is_kept(read):
    table = read("firm,a,b\nShell,1.5,2\nBP,2.5,7\nEni,4,1\nTotal,3,9\n")
    assert table.reading().rows == 4
    assert codes(table.reading().hints) == ["maybe_summary"]


def test_a_stray_quote_swallows_no_rows(read):
    table = read('part,a,b\n5" pipe,1,2\nelbow,3,4\n7" pipe,5,6.5\n')
    assert table.load().names.to_list() == ['5" pipe', "elbow", '7" pipe']
    with pytest.raises(DataError, match="Line 3 opens a quote"):
        read('part,a,b\ntee,0,1\n"pipe,1,2\nelbow,3,4\npipe",5,6\nbend,7,8\n')


def test_a_row_may_stop_after_its_last_number(read):
    table = read("a,b,remark\n1,2,late\n3,4\n5,7\n")
    assert table.load().values.tolist() == [[1, 2], [3, 4], [5, 7]]
    assert set(roles(table)) == {"remark"}


def test_a_wide_table(read):
    values = np.round(np.random.default_rng(2).normal(size=(5, 3000)), 3)
    table = read(text(values, [f"g{i}" for i in range(3000)]))
    assert_array_equal(table.load().values, values)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("\n \n", "empty"),
        ("a,b,c\n", "no rows"),
        ("a,b\nx,y\nz,w\n", "No column of numbers"),
        ("a,b\n,\nNA,NA\n", "No column of numbers"),
        ('{"a": [1, 2]}', "JSON"),
        (bytes(range(256)) * 9, "not a table"),
        (gzip.compress(CLEAN.encode())[:-30], "cut short"),
    ],
    ids=range(8),
)
def test_what_is_not_a_table_is_refused_by_name(read, content, message):
    with pytest.raises(DataError, match=f"table.csv: .*{message}"):
        read(content)


def test_limits_are_refused(read, monkeypatch):
    monkeypatch.setattr(limits, "LINE_BYTES", 2**18)
    with pytest.raises(LimitError, match="line has more than 262,144 bytes"):
        read("1," * 2**19)
    monkeypatch.setattr(limits, "COLUMNS", 100)
    with pytest.raises(LimitError, match="more than 100 columns"):
        read(("1," * 200 + "\n") * 3)


@given(
    rows=st.lists(
        st.tuples(
            st.text('ab ,;"\n\t|é', max_size=6).map("x{}x".format),
            *[st.floats(-1e300, 1e300).filter(lambda x: len(repr(x).partition(".")[2]) != 3)] * 2,
        ),
        min_size=2,
        max_size=12,
    ),
    separator=st.sampled_from(",;\t"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_what_the_csv_module_writes_is_read_back(tmp_path, rows, separator, quoting):
    stream = io.StringIO()
    csv.writer(stream, delimiter=separator, quoting=quoting).writerows([("t", "a", "b"), *rows])
    (tmp_path / "t.csv").write_bytes(stream.getvalue().encode())
    whole = open_table(tmp_path / "t.csv").load()
    assert whole.labels["t"].to_list() == [row[0] for row in rows]
    assert whole.values.tolist() == [list(row[1:]) for row in rows]


def test_a_first_name_that_starts_like_compressed_data(read):
    assert read("term,a,b\nx^2,1,2\ny^2,3,5\n").load().names.to_list() == ["x^2", "y^2"]


@pytest.mark.parametrize("name", ["k__Bacteria;p__Firmicutes;g__{}", "sp|P0{}|HUMAN"])
def test_a_mark_inside_every_name_is_not_the_separator(read, name):
    labels = [name.format(i) for i in range(30)]
    table = read(text(names=None, labels=labels))
    assert table.load().names.to_list() == labels
    assert_array_equal(table.load().values, VALUES)


def test_an_untidy_file_gives_the_same_bits_as_the_clean_one(read):
    clean, untidy = (read(content).load().values for content in (CLEAN, CLEAN + "\n\n"))
    assert_array_equal(clean.sum(axis=0), untidy.sum(axis=0))


@pytest.mark.parametrize("name", ["SD", "Max"])
def test_a_row_named_like_a_summary_has_its_cells_checked(read, name):
    with pytest.raises(DataError, match=r"Line 3, column 'b': 'n\.d\.'"):
        read(f"name,a,b\nND,1.5,2\n{name},2.5,n.d.\nTN,4,1\nTX,3,9\n")


@pytest.mark.parametrize("header", ["a,b", "400,410,420,430,440,450,460,470"])
def test_a_first_row_below_the_limit_of_detection_is_not_taken_for_units(read, header):
    width = header.count(",") + 1
    values = np.round(np.random.default_rng(3).random((9, width)), 2)
    with pytest.raises(DataError, match=r"'<0\.1' is not a number"):
        read(f"{header}\n{','.join(['<0.1'] * width)}\n{text(values, None)}")


def test_a_total_among_the_rows_is_pointed_out(read):
    table = read("region,a,b\nTotal,8,10\nEast,1.5,2\nWest,2.5,7\nNorth,4,1\n")
    assert [hint.params["line"] for hint in table.reading().hints] == [2]


def test_commas_that_are_both_marks_are_refused(read):
    with pytest.raises(DataError, match=r"Line 2 has 6 fields.*decimal marks.*--no-header"):
        read(CLEAN.replace(".", ","))
    assert read("Counts\n1,5\n7,2\n4,4\n", header=False).load().values.shape == (3, 2)


@pytest.mark.parametrize("first", ["PAR1", "MATLAB"])
def test_a_first_name_that_starts_like_another_format(read, first):
    assert read(text(names=(first, "b", "c"))).variables == (first, "b", "c")


@pytest.mark.parametrize("first", ["...1", "level_0"])
def test_row_numbers_that_r_or_pandas_named(read, first):
    table = read(text(names=(first, *NAMES), labels=map(str, range(30))))
    assert table.variables == NAMES
