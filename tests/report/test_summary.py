import re
import subprocess
import sys
import unicodedata

import numpy as np
import pandas as pd
import pytest

import truepca
from tests.report.samples import NAMES, correlated
from truepca.report.language import Language
from truepca.report.names import shortened
from truepca.report.summary import summary_text
from truepca.report.tables.base import View
from truepca.stats.labelled import Labelled


def columns_taken(line):
    return sum(1 + (unicodedata.east_asian_width(character) == "W") for character in line)


def test_it_opens_with_how_the_table_was_read(iris):
    opening = summary_text(iris).split("\n\n")[1]
    assert "150 rows and 4 variables" in opening
    assert "species (groups the rows)" in opening
    assert "standardised" in opening


@pytest.mark.parametrize(
    "sentence",
    [
        "keeps 2 components, to have a plane to draw. They explain 95.8% of the variance",
        "Only one component stands out from noise",
        "Parallel analysis (1); Kaiser's rule (1); 85% of the variance (2)",
        "PC1 (73.0%) rises with petal length (cm) (0.99), petal width (cm) (0.96)",
        "setosa scores lowest and virginica highest",
        "KMO measure is 0.540",
        "χ² = 707.0, df = 6, p < 0.001",
        "training accuracy of 92.0%",
        "Yes. Each eigenpair was checked",
    ],
)
def test_it_states_the_known_facts_of_iris(iris, sentence):
    assert sentence in summary_text(iris)


def test_noise_is_called_noise_and_its_oddest_rows_are_still_listed():
    text = summary_text(truepca.analyze(np.random.default_rng(0).normal(size=(300, 8))))
    assert "No component stands out" in text
    assert re.search(r"Most unusual.*: row \d+ \(V\d (high|low)\)", text)


def test_a_contrast_names_both_of_its_sides():
    rng = np.random.default_rng(0)
    noise = rng.normal(size=(200, 9)) * ([0.1] * 8 + [0.6])
    text = summary_text(truepca.analyze(rng.normal(size=(200, 1)) * ([1] * 8 + [-1]) + noise))
    assert re.search(r"PC1 .* rises with V\d .*, and falls with V9 \(-0\.\d\d\)", text)


def test_an_undefined_statistic_says_why():
    text = summary_text(truepca.analyze(correlated(6, 10)))
    assert "it needs more rows (6) than variables (10)" in text


def test_a_dominant_column_is_pointed_out_only_when_unscaled():
    values = correlated(50, 3) * [1, 1000, 1]
    assert "! V2 holds" in summary_text(truepca.analyze(values, scale=False))
    assert "dominates" not in summary_text(truepca.analyze(values))


def test_a_repeated_name_comes_with_its_row():
    frame = pd.DataFrame(correlated(40, 3), columns=list("abc")).assign(id=["x", "y"] * 20)
    frame.loc[9, "a"] = 99
    text = summary_text(truepca.analyze(frame, id="id"))
    assert "blame: “y” in row 10 (a high)" in text
    assert re.search(r"\n  y +10 +\d", text)


def test_names_appear_as_typed_and_columns_align(awkward):
    table = summary_text(awkward, "zh").split("成分矩阵\n")[1].split("\n\n")[0].splitlines()
    assert [line.split()[0] for line in table[2:]] == NAMES
    assert len(set(map(columns_taken, table))) == 1


def test_control_characters_cannot_reach_the_terminal():
    names = ["a\x1b[2Jb", "c\nd", "e\u202ef"]
    frame = pd.DataFrame(correlated(30, 3), columns=names).assign(**{"g\x07": names * 10})
    text = summary_text(truepca.analyze(frame))
    assert "a\\x1b[2Jb" in text
    assert all(line.isprintable() for line in text.split("\n"))


def test_chinese_leaves_no_english_sentence(wine):
    text = summary_text(wine, "zh")
    assert all(
        term in text for term in ("累计方差贡献率", "共同度", "综合得分", "旋转后的成分矩阵")
    )
    assert not re.search(r"\b(the|of|and|with)\b", text)


def test_long_names_keep_the_end_at_which_they_differ():
    one, other = (shortened("长" * 40 + end, 20) for end in "12")
    assert one != other
    assert columns_taken(one) <= 20


def test_the_summary_does_not_import_matplotlib():
    code = "import sys, truepca.report.summary; sys.exit('matplotlib' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_columns_of_components_share_their_decimals_unless_one_is_far_smaller(iris):
    values = Labelled("row", [1], {"PC1": [101.84], "PC2": [15.763], "PC3": [0.25]})
    columns = View(iris, Language("en"), 1, 3).by_component(values)
    assert [column.texts()[0] for column in columns] == ["101.8", "15.8", "0.250"]
