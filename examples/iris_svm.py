"""Iris from start to finish: centre, covariance, project, classify. Draws iris_svm.png."""

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.colors import ListedColormap
from sklearn.datasets import load_iris
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

import truepca

iris = load_iris()
flowers, species = iris.data, iris.target

# By hand: centre, form the covariance with 1/n, decompose.
centred = flowers - flowers.mean(axis=0)
by_hand = np.linalg.eigvalsh(centred.T @ centred / len(flowers))[::-1]

model = truepca.fit(flowers, ddof=0)
scores = model.transform(flowers)[:, :2]
print("eigenvalues, by hand:", by_hand.round(8))
print("eigenvalues, truepca:", model.eigenvalues.round(8))
print("verified:", model.verify(flowers).ok)

# Accuracy on the training rows flatters. Cross-validation fits the PCA anew in each fold.
accuracy = {}
for gamma in ("auto", "scale"):
    training = SVC(gamma=gamma).fit(scores, species).score(scores, species)
    pipeline = make_pipeline(truepca.PCA(2, ddof=0), SVC(gamma=gamma))
    held_out = cross_val_score(pipeline, flowers, species, cv=5).mean()
    accuracy[gamma] = training, held_out
    print(f"SVC(gamma={gamma!r}): training accuracy {training}, cross-validated {held_out:.3f}")

classifier = SVC(gamma="auto").fit(scores, species)
predicted = classifier.predict(scores)
colours, markers = ["#0072B2", "#E69F00", "#009E73"], "o^s"
figure, (raw, projected, judged) = plt.subplots(1, 3, figsize=(13, 4.2), layout="constrained")
panels = (raw, flowers, species), (projected, scores, species), (judged, scores, predicted)
for panel, points, labels in panels:
    for label, name in enumerate(iris.target_names):
        x, y = points[labels == label, :2].T
        panel.scatter(x, y, s=22, color=colours[label], marker=markers[label], label=name)

grid = np.stack(
    np.meshgrid(np.linspace(*judged.get_xlim(), 250), np.linspace(*judged.get_ylim(), 250))
)
regions = classifier.predict(grid.reshape(2, -1).T).reshape(250, 250)
judged.contourf(
    *grid, regions, [-0.5, 0.5, 1.5, 2.5], cmap=ListedColormap(colours), alpha=0.13, zorder=0
)
wrong = judged.scatter(*scores[predicted != species].T, s=110, facecolor="none", edgecolor="black")

shares = model.explained_variance_ratio
axes = {"xlabel": f"PC1 ({shares[0]:.1%})", "ylabel": f"PC2 ({shares[1]:.1%})"}
raw.set(title="The first two features", xlabel=iris.feature_names[0], ylabel=iris.feature_names[1])
projected.set(title="The first two components", **axes)
judged.set(title="SVM: {:.1%} ({:.1%} cross-validated)".format(*accuracy["auto"]), **axes)
handles, names = raw.get_legend_handles_labels()
figure.legend(
    [*handles, wrong], [*names, "misclassified"], loc="outside lower center", ncols=4, frameon=False
)
figure.savefig("iris_svm.png", dpi=90)
