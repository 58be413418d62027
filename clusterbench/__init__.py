"""Clustering experiments from YAML configs, and the estimators that they run."""

from importlib import import_module
from typing import Any

__version__ = "0.3.0"

# Imported on first use, so that the command line starts without numba or scikit-learn.
_MODULE_OF = {
    "run": "api.experiments",
    "load": "api.experiments",
    "Results": "api.results",
    "cluster": "api.cluster",
    "Segments": "segments.segments",
    "AnyShapeClustering": "algorithms.any_shape",
    "HDBSCAN": "algorithms.hdbscan",
    "load_model": "api.assign",
    "Model": "segments.model",
    "KMeans": "algorithms.kmeans",
    "PIFKMeans": "algorithms.pifkm",
    "GraphPyramid": "algorithms.pyramid",
    "DissimilarityKMeans": "algorithms.dissimilarity",
    "Agglomerative": "algorithms.agglomerative",
    "MedianSplitKMeans": "algorithms.median_split",
    "MinMaxKMeans": "algorithms.minmax",
    "IKMeansMinusPlus": "algorithms.ikmeans",
    "SplitMergeKMeans": "algorithms.split_merge",
}

__all__ = list(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return [*globals(), *__all__]
