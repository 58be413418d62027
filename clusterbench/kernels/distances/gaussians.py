"""The densities of a Gaussian mixture. Every row is (1, x): a point with a 1 before it."""

from typing import Any, NamedTuple

import numpy as np

from clusterbench.kernels.distances.blocks import fill_block, name_rows
from clusterbench.kernels.runtime.jit import frozen, helper, jit
from clusterbench.kernels.runtime.simd import (
    LANES,
    lanes_less,
    load,
    lowest_lane,
    maximum,
    multiply_add,
    splat,
    store,
    where_less,
)
from clusterbench.kernels.runtime.threads import map_ranges

# A component whose log density is this far under the best one's gets no share of a row.
_NEGLIGIBLE = 8.0


class Gaussians(NamedTuple):
    """Component c has the log density `peak[c]` − ½‖`whitening[c]` (1, x)‖², times its weight."""

    peak: np.ndarray
    whitening: np.ndarray
    """Lower triangular, with a first row that is not used."""


def expect(gaussians: Gaussians, rows: np.ndarray) -> tuple[float, np.ndarray]:
    """The mean log density, and each component's sum of (1, x)(1, x)ᵀ times its share of x."""
    gaussians, rows = Gaussians(*map(frozen, gaussians)), frozen(rows)
    parts = map_ranges(lambda at, stop: _expect(gaussians, rows[at:stop]), len(rows), _step(rows))
    likelihoods, moments = zip(*parts, strict=True)
    return sum(likelihoods) / len(rows), np.sum(moments, axis=0)


def likeliest(gaussians: Gaussians, rows: np.ndarray) -> np.ndarray:
    """Each row's likeliest component."""
    gaussians, rows = Gaussians(*map(frozen, gaussians)), frozen(rows)
    parts = map_ranges(lambda at, stop: _label(gaussians, rows[at:stop]), len(rows), _step(rows))
    return np.concatenate(parts)


def _step(rows: np.ndarray) -> int:
    return max(1024, len(rows) // 32)


@jit
def moments_by_label(rows: np.ndarray, labels: np.ndarray, k: int) -> np.ndarray:
    """The moments when each row belongs wholly to one component."""
    moments = np.zeros((k, rows.shape[1], rows.shape[1]))
    for row in range(len(rows)):
        _add_moments(moments[labels[row]], rows[row], 1.0)
    return moments


@jit
def _label(gaussians: Gaussians, rows: np.ndarray) -> np.ndarray:
    block, names = np.empty(rows.shape[1] * LANES), np.empty(LANES, np.uint32)
    densities, labels = np.empty((len(gaussians.peak), LANES)), np.empty(len(rows) + LANES)
    for start in range(0, len(rows), LANES):
        name_rows(names, start, len(rows))
        fill_block(block, rows, names)
        store(labels, start, _log_densities(gaussians, block, densities)[1])
    return labels[: len(rows)].astype(np.int32)


@jit
def _expect(gaussians: Gaussians, rows: np.ndarray) -> tuple[float, np.ndarray]:
    k, width = len(gaussians.peak), rows.shape[1]
    moments, likelihood = np.zeros((k, width, width)), 0.0
    block, names = np.empty(width * LANES), np.empty(LANES, np.uint32)
    densities, best, total = np.empty((k, LANES)), np.empty(LANES), np.empty(LANES)
    sharing = np.empty(k, np.int64)  # A bit for each lane
    for start in range(0, len(rows), LANES):
        count = min(LANES, len(rows) - start)
        name_rows(names, start, len(rows))
        fill_block(block, rows, names)
        store(best, 0, _log_densities(gaussians, block, densities)[0])
        total[:], least = 0, load(best, 0) - splat(_NEGLIGIBLE)
        for component in range(k):
            lanes = lanes_less(least, load(densities, component * LANES)) & (2**count - 1)
            sharing[component] = lanes
            while lanes:
                lane, lanes = lowest_lane(lanes), lanes & (lanes - 1)
                densities[component, lane] = np.exp(densities[component, lane] - best[lane])
                total[lane] += densities[component, lane]
        for component in range(k):
            lanes = sharing[component]
            while lanes:
                lane, lanes = lowest_lane(lanes), lanes & (lanes - 1)
                share = densities[component, lane] / total[lane]
                _add_moments(moments[component], rows[start + lane], share)
        for lane in range(count):
            likelihood += best[lane] + np.log(total[lane])
    return likelihood, moments


@helper
def _log_densities(gaussians: Gaussians, block: np.ndarray, densities: np.ndarray) -> Any:
    """Fill in `densities`. Return each lane's highest, and its component."""
    highest, label = splat(-np.inf), splat(0.0)
    for component, whitening in enumerate(gaussians.whitening):
        squared = splat(0.0)
        for axis in range(1, len(whitening)):
            along = splat(whitening[axis, 0])
            for feature in range(1, axis + 1):
                factor = splat(whitening[axis, feature])
                along = multiply_add(factor, load(block, feature * LANES), along)
            squared = multiply_add(along, along, squared)
        density = multiply_add(squared, splat(-0.5), splat(gaussians.peak[component]))
        store(densities, component * LANES, density)
        label = where_less(highest, density, splat(np.float64(component)), label)
        highest = maximum(highest, density)
    return highest, label


@helper
def _add_moments(moments: np.ndarray, row: np.ndarray, share: float) -> None:
    for one in range(len(row)):
        factor = share * row[one]
        for other in range(len(row)):
            moments[one, other] += factor * row[other]
