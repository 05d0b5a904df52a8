import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_array_equal

from tests.files.samples import VALUES, text
from truepca.errors import DataError, LimitError
from truepca.files import ReadOptions, limits, open_table

GENES = "gene,s1,s2,s3,s4\ng1,1.5,2,3,4\ng2,5,6,7,9\ng3,0,1,0,2\n"
TURNED = [[1.5, 5, 0], [2, 6, 1], [3, 7, 0], [4, 9, 2]]


def test_the_header_names_the_rows_and_the_first_column_the_variables(read):
    table = read(GENES, transpose=True)
    assert table.variables == ("g1", "g2", "g3")
    assert table.load().names.to_list() == ["s1", "s2", "s3", "s4"]
    assert table.load().values.tolist() == TURNED


@pytest.mark.parametrize("line", [1, 2, 4])
def test_a_row_of_text_groups_the_samples(read, line):
    lines = GENES.splitlines(keepends=True)
    lines.insert(line, "arm,sick,well,sick,well\n")
    whole = read("".join(lines), transpose=True).load()
    assert whole.groups.to_list() == ["sick", "well", "sick", "well"]
    assert whole.values.tolist() == TURNED


def test_options_name_stored_columns_or_rows(read):
    table = read(GENES, transpose=True, drop=["s4", "g1"], group="g3")
    assert table.load().values.tolist() == [[5], [6], [7]]
    assert table.groups == ("g3",)


def test_further_columns_of_text_are_not_samples(read):
    table = read("id,symbol,s1,s2\n101,TP53,1,2\n205,EGFR,3,5\n", transpose=True)
    assert table.variables == ("101", "205")
    assert table.load().values.tolist() == [[1, 3], [2, 5]]


def test_a_table_with_no_names(read):
    assert_array_equal(read(text(names=None), transpose=True).load().values, VALUES.T)


def test_decimal_commas(read):
    content = GENES.replace(",", ";").replace(".", ",")
    assert read(content, transpose=True).load().values.tolist() == TURNED


def test_an_odd_cell_is_named_where_it_is_stored(read):
    with pytest.raises(DataError, match=r"Line 3, column 's3' \(variable 'g2'\): 'n\.d\.'"):
        read(GENES.replace("7", "n.d."), transpose=True)


def test_frames_and_arrays():
    options = ReadOptions(transpose=True)
    assert open_table(pl.read_csv(GENES.encode()), options).load().values.tolist() == TURNED
    assert np.shares_memory(open_table(VALUES, options).load().values, VALUES)


def test_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(limits, "TRANSPOSED_CELLS", 10)
    with pytest.raises(LimitError, match="over 10 cells"):
        read(GENES, transpose=True)
