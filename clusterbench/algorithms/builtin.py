"""The names that configs and commands give to the built-in algorithms."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Builtin:
    class_name: str
    summary: str
    params: Mapping[str, Any] = field(default_factory=dict)
    """Fixing `random_state` here says that the method has no use for a seed."""
    note: str = ""
    """A remark that goes with the algorithm into every table and figure."""


BUILTINS = {
    "kmeans": Builtin("KMeans", "Lloyd's algorithm from k random rows", {"init": "random"}),
    "kmeans++": Builtin(
        "KMeans", "Lloyd's algorithm from plain D² sampling", {"init": "k-means++"}
    ),
    "greedy-kmeans++": Builtin(
        "KMeans", "The same with several candidates a step", {"init": "greedy-k-means++"}
    ),
    "pifkm": Builtin("PIFKMeans", "PIFKM+−: k-means, then local split-and-remove moves"),
    "split-merge": Builtin("SplitMergeKMeans", "Our search for the lowest k-means cost"),
    "hdbscan": Builtin("HDBSCAN", "HDBSCAN: dense clusters and noise; it finds k by itself"),
    "any-shape": Builtin("AnyShapeClustering", "Our search for k rings, chains or unequal blobs"),
    "pyramid": Builtin("GraphPyramid", "Merges along a spanning tree, level by level"),
    "dissimilarity": Builtin(
        "DissimilarityKMeans", "k-means from dense neighbourhoods, without the outliers"
    ),
    "ccia": Builtin(
        "KMeans",
        "k-means from Khan and Ahmad's per-feature start",
        {"init": "ccia", "random_state": None},
    ),
    "kd-tree": Builtin(
        "KMeans",
        "k-means from the dense leaves of a kd-tree",
        {"init": "kd-tree", "random_state": None},
    ),
    **{
        linkage: Builtin("Agglomerative", f"Agglomerative, {linkage} linkage", {"linkage": linkage})
        for linkage in ("ward", "single", "complete", "average", "median", "centroid")
    },
    "cao-stand-in": Builtin(
        "MedianSplitKMeans",
        "Divisive k-means: a stand-in for Cao et al.",
        note="This is a stand-in built from the abstract of Cao, Tang and Chen (2020), "
        "not their method.",
    ),
    "minmax": Builtin("MinMaxKMeans", "MinMax k-means: holds down the costliest cluster"),
    "ikmeans-+": Builtin("IKMeansMinusPlus", "I-k-means−+: split-and-remove moves, from k-means++"),
}

SHORT_NAMES = {
    "affinity-propagation": "sklearn.cluster.AffinityPropagation",
    "birch": "sklearn.cluster.Birch",
    "bisecting-kmeans": "sklearn.cluster.BisectingKMeans",
    "dbscan": "sklearn.cluster.DBSCAN",
    "gmm": "sklearn.mixture.GaussianMixture",
    "mean-shift": "sklearn.cluster.MeanShift",
    "minibatch-kmeans": "sklearn.cluster.MiniBatchKMeans",
    "optics": "sklearn.cluster.OPTICS",
    "spectral": "sklearn.cluster.SpectralClustering",
}
"""For scikit-learn's classes, with their own defaults."""
