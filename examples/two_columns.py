"""Reduce two columns to one and back, beside scikit-learn. Draws two_columns.png.

python examples/two_columns.py [FILE]
"""

import sys
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from sklearn.decomposition import PCA

import truepca

path = sys.argv[1] if len(sys.argv) > 1 else Path(__file__).with_name("points.txt")
points = np.loadtxt(path)

model = truepca.fit(points, n_components=1)
ours = model.reconstruct(model.transform(points))
print(model.verify(points))

peer = PCA(n_components=1)
theirs = peer.inverse_transform(peer.fit_transform(points))
print(f"variance ratio: {model.explained_variance_ratio[0]:.6f}")
print(f"largest difference from scikit-learn: {np.abs(ours - theirs).max():.1e}")

figure, panels = plt.subplots(
    1, 2, figsize=(9, 4.4), sharex=True, sharey=True, layout="constrained"
)
results = (
    ("truepca", ours, model.explained_variance_ratio[0]),
    ("scikit-learn", theirs, peer.explained_variance_ratio_[0]),
)
for panel, (name, rebuilt, share) in zip(panels, results, strict=True):
    panel.plot(
        *np.stack([points, rebuilt]).transpose(2, 0, 1), color="0.8", linewidth=0.5, zorder=0
    )
    panel.scatter(*points.T, s=10, color="#0072B2", label="original")
    panel.scatter(*rebuilt.T, s=10, color="#D55E00", label="reconstructed")
    panel.set(title=f"{name}: {share:.1%} of the variance", xlabel="column 1", aspect="equal")
panels[0].set_ylabel("column 2")
panels[0].legend(frameon=False)
figure.savefig("two_columns.png", dpi=90)
