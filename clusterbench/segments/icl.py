"""How well a clustering describes the rows, each cluster being taken for a Gaussian.

This is the integrated completed likelihood in its BIC form (Biernacki, Celeux and Govaert 2000,
doi:10.1109/34.865189), with the clusters as given rather than fitted by EM. Each row's label has a
cost, so cutting one Gaussian or uniform cluster in two gains nothing, whatever its size or width.
"""

import math

import numpy as np


def icl(points: np.ndarray, labels: np.ndarray) -> float:
    """The penalised log-likelihood per row, up to a constant. Higher is better."""
    n, sizes = len(points), np.bincount(labels)
    clusters = np.split(points[np.argsort(labels, kind="stable")], np.cumsum(sizes)[:-1])
    residuals = [rows - rows.mean(axis=0) for rows in clusters]
    squares = sum(np.einsum("ij,ij->j", rows, rows) for rows in residuals)
    pooled_sd = np.sqrt(squares / (n - len(sizes)) + np.finfo(float).tiny)
    fit = sum(_cluster_fit(rows / pooled_sd, n) for rows in residuals)
    return float((fit + sizes @ np.log(sizes / n)) / n - np.log(pooled_sd).sum())


def _cluster_fit(residuals: np.ndarray, n: int) -> float:
    """The better of a round cluster and one of any shape, in units of the pooled spread.

    One more row's worth of the pooled variance keeps a tiny cluster from looking infinitely dense.
    """
    size, width = residuals.shape
    penalty = math.log(n) / 2  # BIC's, for one parameter
    variance = (np.einsum("ij,ij->", residuals, residuals) / width + 1) / size
    best = -size * width * math.log(variance) / 2 - penalty
    if size > 2 * width:
        covariance = (residuals.T @ residuals + np.eye(width)) / size
        log_volume = np.linalg.slogdet(covariance)[1] / 2
        best = max(best, -size * log_volume - penalty * width * (width + 1) / 2)
    return best - penalty * (width + 1)  # the mean and the share of the rows
