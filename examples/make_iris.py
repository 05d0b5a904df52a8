"""Write iris.csv, the flowers of Anderson and Fisher, from scikit-learn's copy."""

from pathlib import Path

from sklearn.datasets import load_iris

iris = load_iris()
lines = ["sepal_length,sepal_width,petal_length,petal_width,species"]
for row, species in zip(iris.data, iris.target_names[iris.target], strict=True):
    lines.append(",".join([*map(str, row), species]))
Path("iris.csv").write_text("\n".join(lines) + "\n")
