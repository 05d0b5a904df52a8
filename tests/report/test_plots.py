import io
import logging

import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.patches import Polygon
from matplotlib.quiver import Quiver
from scipy.stats import chi2

import truepca
from tests.report.samples import NAMES, assert_legible, correlated, visible_texts
from truepca import plot
from truepca.errors import DataError, OptionError
from truepca.report import gallery
from truepca.report.language import Language
from truepca.report.plot import fonts
from truepca.report.summary import summary_text

EVERY_PLOT = pytest.mark.parametrize("draw", [getattr(plot, name) for name in plot.__all__])
ROUNDING = 1e-9  # the same numbers by another route in float64


def words(ax):
    return [text.get_text() for text in visible_texts(ax)]


def points(ax):
    return np.vstack([found.get_offsets() for found in ax.collections if found.get_zorder() == 2])


def in_order(rows):
    return rows[np.lexsort(np.round(rows, 6).T)]


def standardised(frame):
    values = frame.to_numpy()
    return (values - values.mean(0)) / values.std(0, ddof=1)


@EVERY_PLOT
def test_a_plot_draws_on_the_given_axes_and_leaves_the_settings(draw, iris):
    ax, settings = Figure().add_subplot(), mpl.rcParams.copy()
    assert draw(iris, ax=ax) is ax
    ax.figure.savefig(io.BytesIO())
    assert ax.has_data() or len(ax.child_axes) == 2
    assert mpl.rcParams.copy() == settings


@EVERY_PLOT
def test_a_model_with_data_gives_the_plot_of_an_analysis(draw):
    frame = pd.DataFrame(correlated(40, 4), columns=list("abcd"))
    model = truepca.fit(frame, 4 if draw is plot.scree else 2, scale=True)
    ours, theirs = (
        draw(model, frame[list("dcba")]),
        draw(truepca.analyze(frame, model.n_components)),
    )
    assert words((ours.child_axes or [ours])[-1]) == words((theirs.child_axes or [theirs])[-1])


def test_pyplot_is_not_told_of_new_figures_but_a_notebook_shows_them(iris):
    ax = plot.scree(iris)
    assert ax.figure.canvas.manager is None
    assert ax._repr_png_()[0].startswith(b"\x89PNG")


def test_scree_bars_are_the_shares_of_the_correlation_matrix(iris, iris_frame):
    values = np.linalg.eigvalsh(iris_frame.iloc[:, :4].corr())[::-1]
    ax = plot.scree(iris)
    assert [bar.get_height() for bar in ax.patches] == pytest.approx(25 * values, rel=ROUNDING)
    assert ax.lines[0].get_ydata() == pytest.approx(25 * values.cumsum(), rel=ROUNDING)
    assert "Parallel analysis" in words(ax)


@pytest.mark.parametrize("kept", [1, 3])
def test_scores_show_the_components_asked_for_even_if_not_kept(iris_frame, kept):
    left, sizes, _ = np.linalg.svd(standardised(iris_frame.iloc[:, :4]), full_matrices=False)
    ax = plot.scores(truepca.analyze(iris_frame, kept), components=(3, 1))
    expected = np.abs(left * sizes)[:, [2, 0]]
    np.testing.assert_allclose(in_order(np.abs(points(ax))), in_order(expected), atol=ROUNDING)
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("PC3 (3.7%)", "PC1 (73.0%)")


def test_an_ellipse_is_the_gaussian_contour_that_holds_95_percent(iris):
    outline = next(p for p in plot.scores(iris).patches if isinstance(p, Polygon)).get_xy()
    setosa = iris.scores.values[:50]
    away = outline - setosa.mean(0)
    distances = np.vecdot(away @ np.linalg.inv(np.cov(setosa.T)), away)
    assert distances == pytest.approx(chi2.ppf(0.95, 2), rel=ROUNDING)


def test_arrows_of_the_circle_end_at_the_correlations(iris, iris_frame):
    arrows = next(c for c in plot.correlation_circle(iris).collections if isinstance(c, Quiver))
    expected = np.corrcoef(iris_frame.iloc[:, :4].T, iris.scores.values.T)[:4, 4:]
    drawn = np.column_stack([arrows.U, arrows.V])
    np.testing.assert_allclose(in_order(drawn), in_order(expected), atol=ROUNDING)


def test_contributions_of_all_the_variables_make_the_whole(iris):
    assert sum(bar.get_width() for bar in plot.contributions(iris).patches) == pytest.approx(100)
    rows = plot.contributions(iris, of="rows", components=1, top=1)
    assert rows.get_yticklabels()[0].get_text() == "119"


def test_the_classifiers_errors_are_ringed(iris):
    ax = plot.after(iris)
    assert "Misclassified (12 of 150)" in words(ax)  # a training accuracy of 0.92
    assert len(ax.collections[-1].get_offsets()) == 12
    assert len(ax.images) == 1


def test_two_variables_are_dropped_at_right_angles_onto_the_principal_axis():
    values = correlated(30, 2, rank=1)
    drops = plot.reconstruction(truepca.analyze(values, scale=False)).collections[1].get_segments()
    axis = np.linalg.eigh(np.cov(values.T))[1][:, -1]
    np.testing.assert_allclose(np.diff(drops, axis=1)[:, 0] @ axis, 0, atol=ROUNDING)


def test_missing_cells_are_not_counted_as_rebuilt():
    values = correlated(30, 4)
    values[:5, 1] = np.nan
    assert "115 cells" in words(plot.reconstruction(truepca.analyze(values)))


def test_a_flagged_row_is_named(awkward):
    assert "$x_1$ 7" in words(plot.outliers(awkward))


def test_new_rows_are_judged_by_the_stored_limits(iris, iris_frame):
    ax = plot.outliers(iris.model, iris_frame.head(5))
    assert ax.lines[0].get_xdata()[0] == iris.model.limits.t2


@pytest.mark.parametrize("draw", [plot.loadings, plot.correlation_circle, plot.scores])
def test_names_are_drawn_as_typed(draw, awkward):
    texts = [text for text in visible_texts(draw(awkward)) if text.get_text() in NAMES]
    assert {text.get_text() for text in texts} == set(NAMES)
    assert not any(text.get_parse_math() for text in texts)


def test_a_spectrum_gets_curves_and_numbered_columns_do_not():
    values = correlated(20, 60)
    spectrum = truepca.analyze(pd.DataFrame(values, columns=range(900, 1020, 2)))
    assert plot.loadings(spectrum).lines[-1].get_xdata()[[0, -1]].tolist() == [900, 1018]
    assert "Loadings: top 16 of 60" in words(plot.loadings(truepca.analyze(values)))


@pytest.mark.parametrize("response", ["fat", "C18", "y 2"])
@pytest.mark.parametrize("place", [0, 60])
def test_a_response_beside_a_spectrum_is_left_out_of_the_curves(response, place):
    frame = pd.DataFrame(correlated(20, 60), columns=[str(nm) for nm in range(900, 1020, 2)])
    frame.insert(place, response, correlated(20, 1) ** 2)
    analysis = truepca.analyze(frame)
    curve = plot.loadings(analysis, components=1).lines[-1]
    assert curve.get_xdata().tolist() == [*range(900, 1020, 2)]
    expected = frame.drop(columns=response).corrwith(pd.Series(analysis.scores["PC1"]))
    np.testing.assert_allclose(curve.get_ydata(), expected, atol=ROUNDING)
    assert f"! {response} was fitted, but is not part of the spectrum" in summary_text(analysis)


@pytest.mark.parametrize("draw", [plot.scree, plot.scores, plot.loadings, plot.before_after])
def test_legends_and_names_fit_a_figure_that_has_no_layout_engine(draw, awkward):
    ax = draw(awkward, ax=Figure((11, 4.8) if draw is plot.before_after else None).add_subplot())
    for each in ax.child_axes if draw is plot.before_after else [ax]:
        assert_legible(each)


def test_text_around_the_axes_is_light_on_a_dark_figure(iris):
    ax = plot.scores(iris, ax=Figure(facecolor="black").add_subplot())
    around = [text for text in visible_texts(ax) if text not in ax.texts]
    assert min(min(to_rgb(text.get_color())) for text in around) > 0.8


@pytest.mark.parametrize("blank", [None, np.nan, pd.NA, pd.NaT])
def test_a_missing_label_is_a_blank_group(iris, blank):
    assert "(blank)" in words(plot.scores(iris, group=[blank] + ["nan"] * 149))


@pytest.mark.parametrize("kept", range(2, 9))
def test_the_page_offers_each_of_the_first_eight_components(kept):
    offered = gallery.pairs(truepca.analyze(correlated(30, 10), kept))
    assert {number for pair in offered for number in pair} == set(range(1, max(kept, 3) + 1))


def test_many_rows_are_a_density_with_the_outliers_on_top():
    values = correlated(20_000, 4)
    values[123] = 40
    ax = plot.scores(truepca.analyze(values))
    assert len(ax.images) == 1
    assert sum(len(found.get_offsets()) for found in ax.collections) < 100
    assert "124" in words(ax)


def test_groups_beyond_the_colours_share_one_entry():
    values = correlated(200, 3)
    ax = plot.scores(truepca.fit(values, 2), values, group=np.arange(200) % 20)
    assert words(ax).count("8 other groups") == 1
    assert len(points(ax)) == 200


def test_labels_find_new_places_when_the_figure_shrinks(wine):
    ax = plot.correlation_circle(wine, ax=Figure((9, 9), layout="constrained").add_subplot())
    assert_legible(ax)
    ax.figure.set_size_inches(3.5, 3.5)
    assert_legible(ax)


def every_figure(analysis, lang="en"):
    say = Language(lang)
    panels = gallery.panels(analysis, say) | gallery.plane(
        analysis, say, gallery.pairs(analysis)[0]
    )
    return [panel.draw() for panel in panels.values()]


@pytest.mark.parametrize("name", ["wine", "awkward"])
def test_no_text_is_clipped_or_overlaps(name, request):
    for ax in every_figure(request.getfixturevalue(name)):
        assert_legible(ax)


@pytest.mark.parametrize(
    ("file", "lang", "options"),
    [
        ("iris.data", "en", {"n_components": 1}),
        ("decathlon.csv", "en", {"supplementary": ["Classement", "Points"]}),
        ("tecator_train.csv", "en", {}),
        ("moment.csv", "zh", {"group": "类别"}),
        ("airway_scaledcounts.csv", "en", {"transpose": True}),
    ],
)
def test_public_data_is_legible(public_data, file, lang, options):
    for ax in every_figure(truepca.analyze(public_data / file, **options), lang):
        assert_legible(ax)


def test_a_missing_chinese_font_is_named_once_and_only_for_images(iris, monkeypatch, caplog):
    monkeypatch.setattr(fonts, "_CHINESE", ("A Font That Is Absent",))
    fonts._tell.cache_clear()
    with caplog.at_level(logging.WARNING, "truepca"), fonts.ignoring_missing_glyphs():
        figure = plot.scree(iris, lang="zh").figure
        figure.savefig(io.BytesIO(), format="svg")
        assert not caplog.records
        figure.savefig(io.BytesIO(), format="png")
    (message,) = caplog.messages
    assert "Install A Font That Is Absent" in message


@pytest.mark.parametrize(
    ("draw", "options", "message"),
    [
        (plot.scores, {"components": (0, 1)}, "from 1 to 4"),
        (plot.loadings, {"components": 3}, "from 1 to 2"),
        (plot.contributions, {"top": -1}, "whole number, 1 or more"),
        (plot.outliers, {"names": 2.5}, "whole number, 0 or more"),
        (plot.biplot, {"components": (1, 1)}, "different numbers"),
        (plot.scores, {"group": "colour"}, "Those read are: 'species'"),
        (plot.loadings, {"kind": "pie"}, "bars, heatmap, curves"),
        (plot.contributions, {"of": "cells"}, "'variables' or 'rows'"),
        (plot.scree, {"lang": "fr"}, "en, zh"),
    ],
)
def test_a_bad_option_says_what_is_allowed(iris, draw, options, message):
    with pytest.raises(OptionError, match=message):
        draw(iris, **options)


def test_what_cannot_be_plotted_is_refused(iris):
    with pytest.raises(OptionError, match="holds no rows"):
        plot.scores(iris.model)
    with pytest.raises(DataError, match="needs an Analysis or a Model"):
        plot.scree(np.eye(3))
    for count in (149, 151):
        with pytest.raises(DataError, match=f"{count} labels for 150 rows"):
            plot.scores(iris, group=range(count))
