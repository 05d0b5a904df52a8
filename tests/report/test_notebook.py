import pandas as pd

import truepca
from tests.report.samples import correlated


def test_a_model_shows_its_leading_components():
    html = truepca.fit(correlated(50, 14))._repr_html_()
    assert "50 rows × 14 columns" in html
    assert "PC10" in html
    assert "PC11" not in html
    assert "and 4 more" in html


def test_an_analysis_shows_its_shares(iris):
    assert "<td>22.9%</td><td>95.8%</td>" in iris._repr_html_()


def test_a_name_is_escaped():
    frame = pd.DataFrame(correlated(20, 2), columns=["a", "b"]).assign(**{"<i>": ["x", "y"] * 10})
    assert "Set aside: &lt;i&gt; (" in truepca.analyze(frame)._repr_html_()
