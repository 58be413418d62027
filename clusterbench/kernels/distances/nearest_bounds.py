"""Each point's nearest centre, with the two bounds that Hamerly's algorithm keeps.

`screen_block` and `measure_block` give each point of a block a centre, an *upper* bound on its
distance to that centre, and a *lower* bound on its distance to any other. If the lower exceeds the
upper, the centre is the one that `blocks.nearest_in_block` finds in float64. The *screen* uses
cheap arithmetic: float32 on few features, and `cosine_bounds` on many. `measure_block` uses
float64, and decides the close calls that the screen leaves.
"""

from typing import Any, NamedTuple

import numpy as np

from clusterbench.kernels.distances.blocks import (
    fill_block,
    nearest_in_block,
    prefetch_rows,
    unranked,
)
from clusterbench.kernels.distances.cosine_bounds import (
    SHORTEST,
    CosineBlock,
    Directions,
    bound_centres,
    encode,
    new_cosine_block,
    new_directions,
    settle,
    take_rows,
)
from clusterbench.kernels.runtime.jit import frozen, helper, jit
from clusterbench.kernels.runtime.simd import (
    LANES,
    cast,
    empty_vectors,
    load,
    minimum,
    splat,
    sqrt,
    store,
)

# Allowances for rounding in float64: relative for a distance, and absolute for underflow.
DISTANCE_ERROR = 2.0**-32
TINY = 1e-150

MANY_FEATURES = 32
_FLOAT32_UNIT = 2.0**-24
# Outside these distances, squares leave the range of float32.
_FLOAT32_SMALLEST, _FLOAT32_LARGEST = 1e-18, 1e18
_NO_DIRECTIONS = new_directions(0, 0)


class Screen(NamedTuple):
    """The centres, and their cheap copies of one kind or the other. `place_centre` sets both."""

    centres: np.ndarray
    origin: np.ndarray
    centres32: np.ndarray
    directions: Directions


class Workspace(NamedTuple):
    """What one thread needs to screen a block."""

    block: np.ndarray  # A vector for each feature.
    block32: np.ndarray
    cosines: CosineBlock


def typical_origin(points: np.ndarray) -> np.ndarray:
    """The errors grow with the distance from the origin, so it is put among the rows."""
    return points[:: len(points) // 128 + 1].mean(0, float)


def new_screen(k: int, typical: np.ndarray) -> Screen:
    features = typical.shape[1]
    many = features >= MANY_FEATURES
    return Screen(
        np.empty((k, features)),
        typical_origin(typical) if many else typical[0].astype(float),
        np.empty((0 if many else k, features), np.float32),
        new_directions(k, features) if many else _NO_DIRECTIONS,
    )


def screen_of(centres: np.ndarray) -> Screen:
    """A screen with these centres in place."""
    screen = new_screen(len(centres), centres)
    _place_all(screen, frozen(centres))
    return screen


@jit
def _place_all(screen: Screen, centres: np.ndarray) -> None:
    for centre in range(len(centres)):
        place_centre(screen, centre, centres[centre])


def directions_for(rows: int, features: int) -> Directions | None:
    """None on few features, which spares compiling the code for many."""
    return new_directions(rows, features) if features >= MANY_FEATURES else None


@jit
def new_workspace(screen: Screen) -> Workspace:
    features = len(screen.origin)
    return Workspace(
        empty_vectors(features),
        empty_vectors(features).view(np.float32),
        new_cosine_block(screen.directions),
    )


@helper
def place_centre(screen: Screen, centre: int, position: np.ndarray) -> None:
    for feature in range(len(position)):
        screen.centres[centre, feature] = position[feature]
    if len(screen.centres32):
        for feature in range(len(position)):
            screen.centres32[centre, feature] = position[feature] - screen.origin[feature]
    else:
        encode(screen.directions, centre, screen.centres[centre], screen.origin)


@helper
def screen_block(
    screen: Screen,
    workspace: Workspace,
    points: np.ndarray,
    directions: Directions | None,
    rows: np.ndarray,
    first_pass: bool,
) -> Any:
    """Screen the first `LANES` of `rows`, and start to fetch the next `LANES`, if any.

    The points' `directions` are filled in on the `first_pass`.
    """
    if directions is None:
        fill_block(workspace.block, points, rows)
        prefetch_rows(points, rows[LANES:])
        return _screen_in_float32(screen, workspace)
    if first_pass:
        for row in rows[:LANES]:
            encode(directions, row, points[row], screen.origin)
    else:
        prefetch_rows(directions.words, rows[LANES:])
    block, of_centres = workspace.cosines, screen.directions
    take_rows(block, directions, rows)
    ranking = bound_centres(block, of_centres, block.every_centre, unranked(np.float64))
    found = settle(block, points, rows, screen.centres, of_centres, block.every_centre, ranking)
    return cosine_distances(found)


@helper
def cosine_distances(settled: Any) -> Any:
    """The result of `settle`, with bounds on distances in place of their squares."""
    nearest, upper, lower = settled
    return _widened(nearest, sqrt(upper), sqrt(lower), DISTANCE_ERROR, splat(4 * SHORTEST))


@helper
def measure_block(
    screen: Screen, workspace: Workspace, points: np.ndarray, rows: np.ndarray
) -> Any:
    fill_block(workspace.block, points, rows)
    nearest, _, to_first, to_second = nearest_in_block(workspace.block, screen.centres)
    return _widened(nearest, sqrt(to_first), sqrt(to_second), DISTANCE_ERROR, splat(TINY))


@helper
def _screen_in_float32(screen: Screen, workspace: Workspace) -> Any:
    """Overflow makes the upper bound infinite, which leaves the point to `measure_block`."""
    origin, length = screen.origin, splat(np.float32(0))
    for feature in range(len(origin)):
        values = cast(load(workspace.block, feature * LANES) - splat(origin[feature]), np.float32)
        store(workspace.block32, feature * LANES, values)
        length += abs(values)  # At least the Euclidean length, and quicker to find.
    nearest, _, to_first, to_second = nearest_in_block(workspace.block32, screen.centres32)
    upper = cast(sqrt(to_first), np.float64)
    lower = minimum(cast(sqrt(to_second), np.float64), splat(_FLOAT32_LARGEST))
    # Each feature adds a unit of rounding to the square, and so half a unit to the distance.
    relative = (0.6 * len(origin) + 16) * _FLOAT32_UNIT
    # Rounding moves the point by a unit of its length, and a centre by that and a unit of distance.
    absolute = cast(length, np.float64) * splat(2.5 * _FLOAT32_UNIT) + splat(_FLOAT32_SMALLEST)
    return _widened(cast(nearest, np.float64), upper, lower, relative, absolute)


@helper
def _widened(nearest: Any, upper: Any, lower: Any, relative: float, absolute: Any) -> Any:
    return nearest, upper * splat(1 + relative) + absolute, lower * splat(1 - relative) - absolute
