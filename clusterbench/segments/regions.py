"""Where the segments lie, so that new points can be put into them whatever algorithm found them."""

from typing import Literal, NamedTuple

import numpy as np
from scipy.spatial import KDTree

from clusterbench.algorithms.base import CentreClusterer
from clusterbench.errors import InputError
from clusterbench.experiment.algorithm import Algorithm
from clusterbench.experiment.code.interface import callable_in
from clusterbench.experiment.code.packages import OURS
from clusterbench.kernels.distances.nearest import nearest_two
from clusterbench.kernels.distances.nearest_row import nearest_rows
from clusterbench.metrics.clustering import NOISE
from clusterbench.metrics.geometry import blocks
from clusterbench.segments.model_file import ModelFile, Segment, StoredRows

MOST_STORED_NUMBERS = 5_000_000
_UNLIKE = 1.25
"""In radii. At 1, a few rows of each new table would be unlike their segment by chance alone."""


class Regions(NamedTuple):
    segments: list[Segment]
    nearest: Literal["centre", "row"]
    rows: StoredRows
    n_lost: int
    """Rows that the algorithm parted from an equal row, so that no rule can give them back."""


def check_can_save(algorithm: Algorithm, points: np.ndarray) -> None:
    if points.size > MOST_STORED_NUMBERS and not _ends_in_centres(algorithm):
        raise InputError(
            f"a model of {algorithm.name} holds every row, and {len(points):,} rows of "
            f"{points.shape[1]:,} features are past its limit of {MOST_STORED_NUMBERS:,} numbers. "
            "There is no limit for split-merge, kmeans, kmeans++, greedy-kmeans++, pifkm, "
            "ikmeans-+, dissimilarity, ccia, kd-tree and cao-stand-in"
        )


def find_regions(algorithm: Algorithm, points: np.ndarray, numbers: np.ndarray) -> Regions:
    """`numbers` are the points' segments, from 1, or `NOISE`."""
    check_can_save(algorithm, points)
    codes = np.maximum(numbers, 0)
    sizes, radii = np.bincount(codes)[1:], np.zeros(codes.max() + 1)
    # Summed from an actual point, so that an offset costs no digits.
    sums = np.column_stack([np.bincount(codes, values - values[0])[1:] for values in points.T])
    centres = points[0] + sums / sizes[:, None]
    np.maximum.at(radii, codes, _distances(points, centres, numbers))
    segments = [
        Segment(size=size, centre=centre, radius=radius)
        for size, centre, radius in zip(sizes.tolist(), centres.tolist(), radii[1:], strict=True)
    ]

    is_stored = nearest_two(points, centres).first + 1 != numbers
    by_centre = _ends_in_centres(algorithm) or not is_stored.any()
    at = is_stored if by_centre else slice(None)
    distinct, first, copy_of = np.unique(points[at], True, True, axis=0)
    own = numbers[at][first]
    rows = StoredRows(points=distinct.tolist(), segments=own.tolist())
    n_lost = np.count_nonzero(own[copy_of] != numbers[at])
    if by_centre:
        n_lost += np.count_nonzero(_copies(points[~is_stored], distinct)[0]) if len(own) else 0
    return Regions(segments, "centre" if by_centre else "row", rows, int(n_lost))


def segments_of(points: np.ndarray, model: ModelFile) -> tuple[np.ndarray, np.ndarray]:
    """Each point's segment or `NOISE`, and whether it lies well beyond that segment's points."""
    centres = np.array([segment.centre for segment in model.segments])
    stored, own = np.array(model.rows.points), np.array(model.rows.segments)
    if model.nearest == "row":
        numbers = own[nearest_rows(points, stored)]
    else:
        numbers = nearest_two(points, centres).first.astype(int) + 1
        if len(own):
            is_copy, copied = _copies(points, stored)
            numbers[is_copy] = own[copied[is_copy]]
    radii = np.array([segment.radius for segment in model.segments])
    # A segment of one row, or of copies, has no radius to go by.
    limits = _UNLIKE * np.maximum(radii, np.median(radii) / 2)
    is_far = _distances(points, centres, numbers) > limits[np.maximum(numbers, 1) - 1]
    return numbers, is_far & (numbers != NOISE)


def _ends_in_centres(algorithm: Algorithm) -> bool:
    if algorithm.code.package != OURS:
        return False
    estimator = callable_in(algorithm.code.module, algorithm.code.class_name)
    return getattr(estimator, "predict", None) is CentreClusterer.predict


def _distances(points: np.ndarray, centres: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    """From each point to the centre of its segment. It means nothing for noise."""
    own = np.maximum(numbers, 1) - 1
    gaps = (points[rows] - centres[own[rows]] for rows in blocks(*points.shape))
    return np.sqrt(np.concatenate([np.einsum("ij,ij->i", gap, gap) for gap in gaps]))


def _copies(points: np.ndarray, stored: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Whether each point is among those stored, and which it is."""
    distances, found = KDTree(stored).query(points, p=np.inf, distance_upper_bound=1e-300)
    return distances == 0, found
