"""Numbers with the digits that matter."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from clusterbench.metrics import Metric

UNDEFINED = "–"

_UNITS = {
    "s": {0: " s", -3: " ms", -6: " µs"},
    "B": {0: " B", 3: " kB", 6: " MB", 9: " GB"},
}
"""For each unit that a metric can have, its multiples by their powers of ten."""


class Notation(NamedTuple):
    exponent: int
    decimals: int
    suffix: str

    def digits(self, value: float) -> str:
        if math.isinf(value):
            return "∞" if value > 0 else "-∞"
        return f"{value / 10.0**self.exponent:z,.{self.decimals}f}"

    def write(self, mean: float, sd: float = math.nan) -> str:
        if not math.isfinite(mean):
            return UNDEFINED if math.isnan(mean) else self.digits(mean)
        if not math.isfinite(sd):
            return self.digits(mean) + self.suffix
        return self.pair(mean, "±", sd)

    def pair(self, first: float, between: str, second: float) -> str:
        both = f"{self.digits(first)} {between} {self.digits(second)}"
        return f"({both}){self.suffix}" if self.suffix.startswith("e") else both + self.suffix


def notation(
    value: float, metric: Metric, beside: Iterable[float] = (), decimals: int | None = None
) -> Notation:
    """How to write `value`: if it can be, in the same unit as the values it stands `beside`."""
    if decimals is not None:
        return notation(value, metric, beside)._replace(decimals=decimals)
    if metric.decimals is not None:
        return Notation(0, metric.decimals, "")
    units = _UNITS.get(metric.unit)
    if value == 0 or not math.isfinite(value):
        return Notation(0, 0, units[0] if units else "")
    digits = 3 if units else 4
    own = _magnitude(value, digits)
    if units:
        # One unit for all, which suits the middle of their range.
        magnitudes = [own, *(_magnitude(other, digits) for other in beside if other > 0)]
        middle = (min(magnitudes) + max(magnitudes) + 1) // 2 // 3 * 3
        exponent = min(max(units), max(min(units), middle))
        suffix = units[exponent]
    else:
        near = [other for other in beside if abs(value) / 100 < abs(other) < abs(value)]
        least = _magnitude(min(near, key=abs, default=value), digits)
        exponent = 0 if -3 <= least < 6 else least
        suffix = f"e{exponent}" if exponent else ""
    return Notation(exponent, max(0, digits - 1 - own + exponent), suffix)


def write_ratio(value: float) -> str:
    if 0 < abs(value) < 0.1:
        return f"{value:#.3g}"
    return Notation(0, 3 if value < 10 else 1, "").write(value)


def write_p(p: float) -> str:
    return "<0.0001" if p < 0.0001 else f"{p:.4f}"


def _magnitude(value: float, digits: int) -> int:
    """The power of ten of the leading digit, after rounding: 9.9996 counts as 10."""
    return int(f"{value:.{digits - 1}e}".partition("e")[2])
