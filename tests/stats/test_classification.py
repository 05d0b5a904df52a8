import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.datasets import load_wine
from sklearn.decomposition import PCA
from sklearn.model_selection import PredefinedSplit, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from tests.stats.samples import noise, with_holes
from truepca.api.analysis import analyze
from truepca.errors import OptionError
from truepca.stats import classification


def classified(values, groups, *arguments, **options):
    frame = pd.DataFrame(values).add_prefix("x").assign(kind=groups)
    return analyze(frame, *arguments, group="kind", classify=True, **options)


@pytest.mark.parametrize(("scaled", "accuracy"), [(False, 0.96), (True, 0.92)])
def test_two_components_of_iris_give_the_known_training_accuracy(public_data, scaled, accuracy):
    analysis = analyze(public_data / "iris.data", 2, scale=scaled, classify=True)
    assert analysis.classification.training_accuracy == pytest.approx(accuracy)


@pytest.mark.parametrize("whiten", [False, True])
def test_cross_validation_is_that_of_a_pipeline_with_the_pca_inside(whiten):
    values, groups = (array[:175] for array in load_wine(return_X_y=True))
    found = classified(values, groups, 3, whiten=whiten).classification
    folds = PredefinedSplit(classification._stratified(groups, groups >= 0, 13)[1])

    def accuracy(*reduction):
        pipeline = make_pipeline(StandardScaler(), *reduction, SVC())
        return pytest.approx(cross_val_score(pipeline, values, groups, cv=folds).mean())

    assert found.by_k.rows == list(range(1, 11))
    assert found.by_k["cv_accuracy"].tolist() == [
        accuracy(PCA(k, whiten=whiten)) for k in found.by_k.rows
    ]
    assert found.cv_accuracy == accuracy(PCA(3, whiten=whiten))
    assert found.all_variables == accuracy()


def test_labels_that_mean_nothing_are_learnt_by_heart_but_not_predicted():
    found = classified(noise(100, 300), ["a", "b"] * 50, 40).classification
    assert found.training_accuracy > 0.9
    assert found.cv_accuracy < 0.65  # three standard errors above a coin


def test_the_plane_is_divided_by_a_classifier_of_two_components():
    analysis = classified(*load_wine(return_X_y=True), 4)
    plane = analysis.scores.values[:, :2]
    expected = SVC().fit(plane, analysis.groups.codes).predict(plane)
    assert_array_equal(analysis.classification.predict_plane(plane), expected)


def test_missing_cells_blank_groups_and_a_group_of_one_are_borne():
    groups = np.array(["a", "b"] * 40, dtype=object)
    values = with_holes(noise(80, 5) + 5 * (groups == "a")[:, None], 0.1)
    groups[:3] = None, None, "alone"
    found = classified(values, groups).classification
    assert len(found.rows) == 78
    assert found.cv_accuracy == pytest.approx(77 / 78)


def test_many_rows_are_sampled_with_the_groups_in_proportion(monkeypatch):
    monkeypatch.setattr(classification, "_MOST_ROWS", 500)
    groups = np.repeat(["a", "b"], [4000, 1000])
    found = classified(noise(5000, 2) + 9 * (groups == "a")[:, None], groups).classification
    assert (len(found.rows), found.baseline, found.cv_accuracy) == (500, 0.8, 1)


@pytest.mark.parametrize(
    ("groups", "code"),
    [("a", "one_group"), (None, "one_group"), (np.arange(300) // 2, "many_groups")],
)
def test_groups_that_cannot_be_learnt_give_a_reason(groups, code):
    assert classified(noise(300, 3), groups).classification.code == code


def test_classifying_without_groups_is_refused_at_once():
    with pytest.raises(OptionError, match="--group"):
        analyze(noise(20, 3), classify=True)
