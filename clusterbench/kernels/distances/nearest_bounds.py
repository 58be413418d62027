"""The nearest centre in cheap arithmetic, with a proof or an admission of doubt.

`screen_block` and `measure_block` give each point of a block a centre, at most its distance to that
centre (*near*), and at least its distance to any other (*far*). If far exceeds near, the centre is
the one that `blocks.nearest_in_block` finds in float64. The screen works in float32 on few features
and in `directions` on many; `measure_block` decides the close calls that it leaves.
"""

from typing import Any, NamedTuple

import numpy as np

from clusterbench.kernels.distances.blocks import fill_block, nearest_in_block, prefetch_rows
from clusterbench.kernels.distances.cosine_bounds import (
    SHORTEST,
    Directions,
    bound_block,
    encode,
    new_directions,
)
from clusterbench.kernels.runtime.jit import helper, jit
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
_SINGLE_UNIT = 2.0**-24
# Outside these distances, squares leave the range of float32.
_SINGLE_SMALLEST, _SINGLE_LARGEST = 1e-18, 1e18
_NO_DIRECTIONS = new_directions(0, 0)


class Screen(NamedTuple):
    """The centres, and their cheap copies of one kind or the other. `place_centre` sets both."""

    centres: np.ndarray
    origin: np.ndarray
    singles: np.ndarray
    directions: Directions


class Room(NamedTuple):
    """What one thread needs to screen a block."""

    block: np.ndarray  # A vector for each feature.
    single_block: np.ndarray
    floors: np.ndarray  # A vector for each of the centres' directions, and one more.


def new_screen(k: int, typical: np.ndarray) -> Screen:
    """The errors grow with the distance from the origin, so it is put among some typical rows."""
    features = typical.shape[1]
    many = features >= MANY_FEATURES
    return Screen(
        np.empty((k, features)),
        typical[:: len(typical) // 128 + 1].mean(0, float) if many else typical[0].astype(float),
        np.empty((0 if many else k, features), np.float32),
        new_directions(k, features) if many else _NO_DIRECTIONS,
    )


def directions_for(rows: int, features: int) -> Directions | None:
    """None on few features, which spares compiling the code for many."""
    return new_directions(rows, features) if features >= MANY_FEATURES else None


@jit
def new_room(screen: Screen) -> Room:
    features = len(screen.origin)
    return Room(
        empty_vectors(features),
        empty_vectors(features).view(np.float32),
        empty_vectors(len(screen.directions.lengths) + 1),
    )


@helper
def place_centre(screen: Screen, centre: int, position: np.ndarray) -> None:
    for feature in range(len(position)):
        screen.centres[centre, feature] = position[feature]
    if len(screen.singles):
        for feature in range(len(position)):
            screen.singles[centre, feature] = position[feature] - screen.origin[feature]
    else:
        encode(screen.directions, centre, screen.centres[centre], screen.origin)


@helper
def screen_block(
    screen: Screen,
    room: Room,
    points: np.ndarray,
    directions: Directions | None,
    rows: np.ndarray,
    first_sight: bool,
) -> Any:
    """Screen the first `LANES` of `rows`, and start to fetch the next `LANES`, if any.

    The points' `directions` are filled in at first sight.
    """
    if directions is None:
        fill_block(room.block, points, rows)
        prefetch_rows(points, rows[LANES:])
        return _screen_in_float32(screen, room)
    if first_sight:
        for row in rows[:LANES]:
            encode(directions, row, points[row], screen.origin)
    else:
        prefetch_rows(directions.words, rows[LANES:])
    nearest, ceiling, floor = bound_block(
        points, directions, rows, screen.centres, screen.directions, room.single_block, room.floors
    )
    return _widened(nearest, sqrt(ceiling), sqrt(floor), DISTANCE_ERROR, splat(4 * SHORTEST))


@helper
def measure_block(screen: Screen, room: Room, points: np.ndarray, rows: np.ndarray) -> Any:
    fill_block(room.block, points, rows)
    nearest, _, to_first, to_second = nearest_in_block(room.block, screen.centres)
    return _widened(nearest, sqrt(to_first), sqrt(to_second), DISTANCE_ERROR, splat(TINY))


@helper
def _screen_in_float32(screen: Screen, room: Room) -> Any:
    """Overflow makes near infinite, which is doubt."""
    origin, length = screen.origin, splat(np.float32(0))
    for feature in range(len(origin)):
        values = cast(load(room.block, feature * LANES) - splat(origin[feature]), np.float32)
        store(room.single_block, feature * LANES, values)
        length += abs(values)  # At least the Euclidean length, and quicker to find.
    nearest, _, to_first, to_second = nearest_in_block(room.single_block, screen.singles)
    near = cast(sqrt(to_first), np.float64)
    far = minimum(cast(sqrt(to_second), np.float64), splat(_SINGLE_LARGEST))
    # Each feature adds a unit of rounding to the square, and so half a unit to the distance.
    relative = (0.6 * len(origin) + 16) * _SINGLE_UNIT
    # Rounding moves the point by a unit of its length, and a centre by that and a unit of distance.
    absolute = cast(length, np.float64) * splat(2.5 * _SINGLE_UNIT) + splat(_SINGLE_SMALLEST)
    return _widened(cast(nearest, np.float64), near, far, relative, absolute)


@helper
def _widened(nearest: Any, near: Any, far: Any, relative: float, absolute: Any) -> Any:
    return nearest, near * splat(1 + relative) + absolute, far * splat(1 - relative) - absolute
