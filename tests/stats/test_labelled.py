import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal

from truepca.stats.labelled import Labelled


@pytest.fixture(params=[list, pl.Series])
def table(request):
    columns = {"PC1": [0.5, np.nan, 2.0], "PC2": [1.0, 3.0, -1.0]}
    return Labelled("variable", request.param(["a", "体长", "c"]), columns)


def test_columns_cells_and_rows_are_found_by_name(table):
    assert_array_equal(table["PC2"], [1, 3, -1])
    assert table["c", "PC1"] == 2
    assert table.row("a") == {"PC1": 0.5, "PC2": 1}
    assert (table.shape, list(table)) == ((3, 2), ["PC1", "PC2"])
    with pytest.raises(KeyError, match="Try 'PC2'"):
        table["pC2"]


def test_top_sorts_downwards_with_nan_last(table):
    assert table.top("PC1").rows == ["c", "a", "体长"]
    assert table.top("PC1", 2).rows == ["c", "a"]
    assert table.take(table["PC2"] > 5).shape == (0, 2)


def test_it_converts_to_numpy_pandas_polars_and_arrow(table):
    assert table.to_pandas().loc["c", "PC2"] == -1
    assert_array_equal(table.to_pandas(), np.asarray(table))
    assert_array_equal(pd.DataFrame(table.to_dict())["PC2"], table["PC2"])
    assert pl.DataFrame(table).equals(table.to_polars())
    assert pa.table(table).column_names == ["variable", "PC1", "PC2"]


def test_names_of_rows_are_not_lost_to_a_column_with_their_heading():
    assert Labelled("Q", ["a"], {"Q": [1.0]}).to_dict() == {"Q_": ["a"], "Q": [1.0]}


def test_results_cannot_be_changed_through_it(table):
    with pytest.raises(ValueError, match="read-only"):
        table["PC1"][0] = 0


def test_it_prints_in_aligned_columns_even_with_wide_characters(table):
    assert str(table).splitlines() == [
        "variable     PC1      PC2",
        "a         0.5000   1.0000",
        "体长         nan   3.0000",
        "c         2.0000  -1.0000",
    ]


def test_a_huge_table_prints_its_ends():
    names = [f"PC{number}" for number in range(30)]
    cells = np.broadcast_to(1.0, (10**6, 30))
    lines = repr(Labelled.of_matrix("row", range(10**6), names, cells)).splitlines()
    assert len(lines) == 23
    assert lines[-2].startswith("999999")
    assert lines[-1] == "[1,000,000 rows × 30 columns]"


def test_names_stay_text_in_a_terminal_and_in_a_notebook():
    table = Labelled("row", ["<script>\x1b[2J"], {"<b>": [1]})
    assert "\x1b" not in repr(table)
    assert "&lt;script&gt;" in table._repr_html_()
    assert "<b>" not in table._repr_html_()
