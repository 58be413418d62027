"""Clustering experiments from YAML configs, and the estimators that they run."""

from importlib import import_module
from typing import Any

__version__ = "0.3.0"

# Imported on first use, so that the command line starts without numba or scikit-learn.
_MODULE_OF = {
    "KMeans": "kmeans",
    "PIFKMeans": "pifkm",
    "GraphPyramid": "pyramid",
    "DissimilarityKMeans": "dissimilarity",
    "Agglomerative": "agglomerative",
    "MedianSplitKMeans": "median_split",
    "MinMaxKMeans": "minmax",
    "IKMeansMinusPlus": "ikmeans",
    "SplitMergeKMeans": "split_merge",
}

__all__ = list(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.algorithms.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return [*globals(), *__all__]
