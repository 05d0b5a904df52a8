"""Whatever the bytes and the options, the outcome is a table or one of truepca's own errors."""

from contextlib import suppress

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from truepca.errors import TruePCAError
from truepca.files import ReadOptions, open_table

NUMBERS = ["0", "1", "2", "-7", "1.5", "8.25", "2020", "2021"]
ODD = ["2,5", "1.234", "", "NA", "a", "id", "Total", '"', '"x\ny"', "# c", "5%", "5 cm", "inf"]
ODD += ["1e308", "2024-01-01", "é", "x:", " ", "<0.1", "\0", "\r", "sep=;", "\ufeff", "²"]
OPTIONS = {
    "transpose": st.booleans(),
    "header": st.booleans(),
    "skip": st.integers(0, 2),
    "na": st.sampled_from(["a", "0", "inf"]),
    "group": st.sampled_from([1, 2, "a"]),
}


@pytest.mark.filterwarnings("error")
@settings(max_examples=150, derandomize=True)
@given(
    rows=st.lists(st.lists(st.sampled_from(NUMBERS * 6 + ODD), max_size=4), max_size=8),
    separator=st.sampled_from(",;\t "),
    options=st.fixed_dictionaries({}, optional=OPTIONS),
)
@example([["8", "1e308", "4.42"], ["11.86", "9", "2"], ["2.88", "0.71", "11"]], ";", {})
def test_any_text_gives_a_table_or_a_clear_error(tmp_path, rows, separator, options):
    (tmp_path / "t.csv").write_bytes("\n".join(map(separator.join, rows)).encode())
    with suppress(TruePCAError):
        table = open_table(tmp_path / "t.csv", ReadOptions(**options))
        whole, reading = table.load(), table.reading()
        assert whole.values.shape == (reading.rows, len(reading.variables))
        assert len(whole.names) == reading.rows
