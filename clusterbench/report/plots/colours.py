"""One colour for the same cluster in every panel, and unlike colours for neighbours."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from matplotlib.colors import to_rgba_array
from scipy.spatial import KDTree

from clusterbench.metrics.clustering import NOISE
from clusterbench.report.plots.style import PALETTE

COLOURS = to_rgba_array([*PALETTE, "#b4b8bd"])
"""The last, at index `NOISE`, is grey."""

_NEIGHBOURS = 10


def colour_clusters(
    labelings: Sequence[np.ndarray], centres: Sequence[np.ndarray]
) -> list[np.ndarray]:
    """For each panel, each cluster's index into `COLOURS`.

    Labels count from 0, or are noise. The centres are scaled to the unit square or cube.
    """
    identities = _identify(labelings, [len(points) for points in centres])
    n_identities = max((ids.max() + 1 for ids in identities if len(ids)), default=0)
    if n_identities <= len(PALETTE):
        return identities

    closeness: list[dict[int, float]] = [defaultdict(float) for _ in range(n_identities)]
    for ids, points in zip(identities, centres, strict=True):
        if len(points) < 2:
            continue
        distances, nearest = KDTree(points).query(points, min(_NEIGHBOURS + 1, len(points)))
        for one, others, lengths in zip(ids, ids[nearest], distances, strict=True):
            for other, length in zip(others, lengths, strict=True):
                weight = max(closeness[one][other], 1 / (length**2 + 1e-6))
                closeness[one][other] = closeness[other][one] = weight

    rgb = COLOURS[:NOISE, :3]
    likeness = np.exp(-(((rgb[:, None] - rgb) ** 2).sum(axis=2)) / 0.05)
    colours, uses = np.zeros(n_identities, int), np.zeros(len(PALETTE))
    for one, weights in enumerate(closeness):
        earlier = [other for other in weights if other < one]
        clash = likeness[:, colours[earlier]] @ np.array([weights[other] for other in earlier])
        # Points lie in the unit square, so a use costs as much as a like colour far away.
        colours[one] = np.argmin(clash + uses)
        uses[colours[one]] += 1
    return [colours[ids] for ids in identities]


def _identify(labelings: Sequence[np.ndarray], sizes: Sequence[int]) -> list[np.ndarray]:
    """Number the clusters so that those which share most of their rows share a number."""
    identities: list[np.ndarray] = []
    n_identities = 0
    for panel, (labels, k) in enumerate(zip(labelings, sizes, strict=True)):
        candidates = [
            (-overlap, identities[earlier][theirs], ours)
            for earlier in {0, panel - 1} if panel
            for overlap, theirs, ours in _overlaps(labelings[earlier], labels)
        ]  # fmt: skip
        ids, taken = np.full(k, -1), set()
        for _, identity, cluster in sorted(candidates):
            if ids[cluster] < 0 and identity not in taken:
                ids[cluster] = identity
                taken.add(identity)
        new = np.flatnonzero(ids < 0)
        ids[new] = n_identities + np.arange(len(new))
        n_identities += len(new)
        identities.append(ids)
    return identities


def _overlaps(a: np.ndarray, b: np.ndarray) -> list[tuple[float, int, int]]:
    """The Jaccard index of each pair of clusters that share a row."""
    both, width = (a != NOISE) & (b != NOISE), b.max() + 1
    pairs, shared = np.unique(a[both] * width + b[both], return_counts=True)
    in_a, in_b = np.divmod(pairs, max(width, 1))
    union = np.bincount(a + 1)[in_a + 1] + np.bincount(b + 1)[in_b + 1] - shared
    return list(zip((shared / union).tolist(), in_a.tolist(), in_b.tolist(), strict=True))
