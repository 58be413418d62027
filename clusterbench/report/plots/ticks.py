"""An axis: its range, and few, short tick labels in a metric's own notation."""

import math
from typing import NamedTuple

import numpy as np
from matplotlib.ticker import LogLocator, MaxNLocator
from numpy.typing import ArrayLike

from clusterbench.metrics import Metric
from clusterbench.report.numbers import Notation, notation


class Range(NamedTuple):
    low: float
    high: float
    is_log: bool = False

    def share(self, values: ArrayLike) -> np.ndarray:
        """How far along it the values are. Those that have no place on it give NaN."""
        scale = np.log if self.is_log else np.asarray
        low, high = scale([self.low, self.high])
        shares = (scale(values) - low) / (high - low)
        return np.where(np.isfinite(shares), shares, np.nan)


def around(values: ArrayLike, margin: float = 0.05) -> Range:
    """The range of the finite values, with that share of it added at each end."""
    low, high = MaxNLocator().nonsingular(*_extremes(values))
    return Range(low - margin * (high - low), high + margin * (high - low))


def log_around(values: ArrayLike, margin: float) -> Range:
    """Likewise for positive values. A single one gets the powers of ten on each side."""
    low, high = _extremes(np.log10(values))
    if low == high:
        low, high = math.ceil(low - 1), math.floor(high + 1)
    low, high, _ = around([low, high], margin)
    return Range(10**low, 10**high, is_log=True)


def metric_ticks(span: Range, metric: Metric, most_steps: int) -> dict[float, str]:
    low, high, is_log = span
    if is_log and high > 10 * low:
        logarithmic = LogLocator(subs=[1] if high > 100 * low else [1, 3], numticks=6)
        ticks = logarithmic.tick_values(low, high)
    else:
        ticks = MaxNLocator(most_steps, steps=[1, 2, 5, 10]).tick_values(low, high)
    ticks = [tick for tick in ticks if low <= tick <= high]
    if is_log:
        labels = [_shortest([tick], notation(tick, metric))[0] for tick in ticks]
    else:
        labels = _shortest(ticks, notation(max(ticks, key=abs, default=0), metric))
    return dict(zip(ticks, labels, strict=True))


def whole_ticks(span: Range) -> dict[float, str]:
    ticks = MaxNLocator(6, integer=True, min_n_ticks=1).tick_values(span.low, span.high)
    return {
        tick: str(round(tick)).replace("-", "−") for tick in ticks if span.low <= tick <= span.high
    }


def _extremes(values: ArrayLike) -> tuple[float, float]:
    finite = np.extract(np.isfinite(values), values)
    return (float(finite.min()), float(finite.max())) if len(finite) else (0.0, 0.0)


def _shortest(ticks: list[float], style: Notation) -> list[str]:
    """Write the ticks with the fewest decimals that give them exactly."""
    scaled = [tick / 10.0**style.exponent for tick in ticks]
    exact = (
        n for n in range(12) if all(math.isclose(round(x, n), x, abs_tol=1e-12) for x in scaled)
    )
    style = style._replace(decimals=next(exact, style.decimals))
    return [style.write(tick).replace("-", "−") if tick else "0" for tick in ticks]
