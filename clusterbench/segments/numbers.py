"""A column of numbers: compressed if it is skewed, rid of wild cells, and scaled.

All is learnt from the sorted values, and by ratios, so neither the rows' order nor the unit counts.
"""

import re
from collections.abc import Callable
from typing import Any, Literal

import numpy as np
from pydantic import PositiveFloat

from clusterbench.errors import InputError
from clusterbench.segments.stored import Stored

_FEWEST_ROWS = 20
"""Fewer show neither a skew nor what is usual."""
_SKEWED, _SKEWED_WITH_BOTH_SIGNS = 1.0, 2.0
"""Of the values' sizes. Those of a Gaussian around zero already have a skewness of 1."""
_MENDED = 0.7
"""The share of the skewness that may remain after compressing."""
_SKEWNESS_SAMPLE = 50_000
_MOST_WILD_VALUES = 20
"""At each end, and in at most 1% of the rows. Fewer than make a group may always be wild."""
_GROUP = 5
"""So many different values, far out but close together, are a group and not wild."""
_NINES = re.compile(r"-?9{2,}[89]?(\.9+)?|-?9{2,}8")
LEAST_VARIANCE = 0.09
"""That of a flag which one row in ten has. Rarer ones get no more weight than it does, or their few
rows would lie so far out as to take a cluster."""

IsGroup = Callable[[np.ndarray], bool]
"""Whether the rows that hold these values are unlike the rest in another column too."""


class Number(Stored):
    kind: Literal["number"] = "number"
    name: str
    median: float
    """What is imputed."""
    codes: tuple[float, ...] = ()
    """Values such as -999 that stand for a missing one. They count as the column's `mean`."""
    knee: PositiveFloat | None = None
    """Values become asinh(x / knee): linear below the knee, and logarithmic above it."""
    mean: float = 0
    """This and what follows is of the compressed values."""
    usual: tuple[float, float] | None = None
    """The range of the values that are not wild."""
    margin: float = 0
    """A value further than this outside that range is wild, and is moved to the range's end."""
    centre: float = 0
    spread: PositiveFloat = 1
    shift: float = 0
    """A value is scaled to (x - centre) / spread - shift."""

    @property
    def fences(self) -> tuple[float, float]:
        low, high = self.usual or (-np.inf, np.inf)
        return low - self.margin, high + self.margin

    def tame(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The values before scaling, and the rows of the wild cells."""
        with np.errstate(over="ignore"):
            tamed = _compress(values, self.knee)
        if not self.usual:
            return tamed, np.empty(0, int)
        low, high = self.fences
        is_code = np.isin(values, self.codes)
        wild = np.flatnonzero(is_code | (tamed < low) | (tamed > high))
        if len(wild):
            tamed = tamed.copy()
            tamed[wild] = np.where(is_code[wild], self.mean, tamed[wild].clip(*self.usual))
        return tamed, wild


@np.errstate(over="ignore", invalid="ignore")  # The largest float is a common code too.
def learn_number(
    name: str, values: np.ndarray, compress: bool, cap: bool, is_group: IsGroup
) -> Number:
    ordered = np.sort(values)
    median = float(middle(ordered))
    codes: list[float] = []
    knee = usual = None
    if len(ordered) >= _FEWEST_ROWS:
        start, stop = _usual_part(ordered)
        if cap and (codes := _codes(ordered, start, stop, is_group)):
            ordered = ordered[~np.isin(ordered, codes)]
            start, stop = _usual_part(ordered)
        knee = _knee(ordered[start:stop]) if compress else None
    tamed, margin = _compress(ordered, knee), 0.0
    if cap and len(values) >= _FEWEST_ROWS:
        start, stop = _usual_part(tamed) if knee else (start, stop)
        start = start if _are_wild(ordered[:start], len(values), is_group) else 0
        stop = stop if _are_wild(ordered[stop:], len(values), is_group) else len(ordered)
        usual = tamed[start], tamed[stop - 1]
        margin = _margin(*usual, _count_distinct(tamed[start:stop]))
        below, above = tamed[:start], tamed[stop:]
        below[below < usual[0] - margin], above[above > usual[1] + margin] = usual
    # Measured from an actual value and in ranges, an offset costs no digits, nor squares overflow.
    centre, width = tamed[len(tamed) // 2], tamed[-1] - tamed[0] or 1
    if not np.isfinite(width + margin):
        raise InputError(f"the column {name!r} spans more than a float can hold; change its unit")
    is_flag = tamed.searchsorted(tamed[0], "right") >= tamed.searchsorted(tamed[-1])
    shares = np.divide(np.subtract(tamed, centre, out=tamed), width, out=tamed)
    mean = shares.mean()
    variance = max(np.square(shares, out=shares).mean() - mean**2, LEAST_VARIANCE * is_flag)
    return Number(
        name=name,
        median=median,
        codes=tuple(codes),
        knee=knee,
        mean=centre + width * mean,
        usual=usual if margin else None,
        margin=margin,
        centre=centre,
        spread=width * variance**0.5,
        shift=float(np.float32(mean / variance**0.5)),
    )


def middle(ordered: np.ndarray) -> np.ndarray:
    return ordered[(len(ordered) - 1) // 2] / 2 + ordered[len(ordered) // 2] / 2


def _compress(values: np.ndarray, knee: float | None) -> np.ndarray:
    return np.arcsinh(values / knee) if knee else values


def _knee(ordered: np.ndarray) -> float | None:
    """Where to start compressing, if the values are skewed and compressing them mends that.

    The skew that a far-off group causes does not count, so such a group keeps its distance.
    """
    sample = ordered[:: -(1 + len(ordered) // _SKEWNESS_SAMPLE)]
    sizes = np.sort(np.abs(sample))
    if _count_distinct(sizes) < 3:
        return None
    # A low knee would tear apart the values on either side of zero.
    has_both_signs = min(np.mean(sample < 0), np.mean(sample > 0)) > 0.05
    knee = np.quantile(sizes[sizes > 0], 0.5 if has_both_signs else 0.1, method="lower")
    before = _skewness(sizes)
    least = _SKEWED_WITH_BOTH_SIGNS if has_both_signs else _SKEWED
    if before <= least or _skewness(_before_first_gap(sizes)) <= least:
        return None
    return knee if _skewness(_compress(sizes, knee)) < _MENDED * before else None


def _before_first_gap(ordered: np.ndarray) -> np.ndarray:
    """Without the upper values, if a gap sets them off from the majority."""
    distinct, starts = np.unique(ordered, return_index=True)
    n_below = np.arange(1, len(distinct))
    least = np.maximum(_margin(distinct[0], distinct[:-1], n_below) / 2, np.ptp(distinct) / 10)
    is_gap = np.diff(distinct) > least
    ends = starts[1:][is_gap & (n_below >= 3) & (2 * starts[1:] > len(ordered))]
    return ordered[: ends[0]] if len(ends) else ordered


def _skewness(values: np.ndarray) -> float:
    deviations = (values - values.min()) / np.ptp(values)
    deviations -= deviations.mean()
    squares = deviations * deviations
    return np.mean(squares * deviations) / np.mean(squares) ** 1.5


def _usual_part(ordered: np.ndarray) -> tuple[int, int]:
    """The start and stop of what is left without the few values that a wide gap sets off."""
    starts = np.flatnonzero(np.r_[True, ordered[1:] != ordered[:-1], True])
    n_distinct = len(starts) - 1
    most = min(max(_GROUP - 1, len(ordered) // 100), _MOST_WILD_VALUES, n_distinct - 1)
    # The distinct values from each end inwards, and for each pair of cuts what they would leave.
    cuts = np.arange(most + 1)
    lows, highs = ordered[starts[cuts]], ordered[starts[-2 - cuts]]
    n_left = n_distinct - cuts[:, None] - cuts
    margins = _margin(lows[:, None], highs, np.maximum(n_left, 1))
    is_valid = (n_left >= 2) & (_gaps(lows)[:, None] > margins) & (_gaps(-highs) > margins)
    if not is_valid.any():
        return 0, len(ordered)
    below, above = np.argwhere(is_valid)[n_left[is_valid].argmin()]
    return starts[below], starts[-1 - above]


def _gaps(inwards: np.ndarray) -> np.ndarray:
    """The gap that each cut lies in, or 0 if it would cut off a group."""
    gaps = np.diff(inwards, prepend=-np.inf)
    spans = inwards[_GROUP - 1 :] - inwards[: max(0, len(inwards) - _GROUP + 1)]
    for cut in range(_GROUP, len(inwards)):
        distances = inwards[cut] - inwards[_GROUP - 1 : cut]
        gaps[cut] *= not (spans[: len(distances)] < distances / 4).any()
    return gaps


def _margin(low: Any, high: Any, n_distinct: Any) -> Any:
    """As wide as the range itself, and wider if only a few values show the range."""
    return (high - low) * (1 + 8.5 / n_distinct)


def _count_distinct(ordered: np.ndarray) -> int:
    return 1 + int(np.count_nonzero(ordered[1:] != ordered[:-1]))


def _codes(ordered: np.ndarray, start: int, stop: int, is_group: IsGroup) -> list[float]:
    """The far-off values that stand for something else: nines, or copies among varied values."""
    usual = ordered[start:stop]
    far, copies = np.unique(np.r_[ordered[:start], ordered[stop:]], return_counts=True)
    n_distinct = _count_distinct(usual) if len(far) else 0
    codes = []
    for value, n_copies in zip(far.tolist(), copies.tolist(), strict=True):
        share = n_copies / len(ordered)
        if _is_nines(value):  # But 999 may be one of a few prices.
            is_code = n_distinct >= 5 or share <= 0.1 or value < 0
        else:
            is_copied = value != 0 and n_copies >= _GROUP and share <= 0.1 and len(far) <= 2
            is_code = is_copied and n_distinct >= _FEWEST_ROWS and not is_group(np.array([value]))
        if is_code:
            codes.append(value)
    # Among amounts of any size, -999 is known by its sign.
    lowest = float(usual[0])
    if lowest < 0 and _is_nines(lowest) and usual[usual.searchsorted(lowest, "right") :][:1] >= 0:
        codes.append(lowest)
    return codes


def _is_nines(value: float) -> bool:
    return bool(_NINES.fullmatch(repr(value).removesuffix(".0")))


def _are_wild(far: np.ndarray, n_rows: int, is_group: IsGroup) -> bool:
    if len(far) > max(_GROUP - 1, n_rows / 100) or len(far) > n_rows / 10:
        return False
    return len(far) < 3 or not is_group(np.unique(far))
