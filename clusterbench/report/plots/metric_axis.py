"""Axes whose labels are in a metric's own notation, as in the tables: 10 ms, 1,200, 2.5e7."""

import math
from collections.abc import Iterable, Sequence

from matplotlib.axes import Axes
from matplotlib.ticker import Formatter, Locator, LogLocator, MaxNLocator

from clusterbench.analysis.summary import ROUNDING
from clusterbench.metrics import Metric
from clusterbench.report.numbers import notation

_ROUND_STEPS = [1, 2, 5, 10]


def set_metric_yaxis(axes: Axes, metric: Metric) -> None:
    """Call this after drawing."""
    low, high = axes.get_ylim()
    if high - low < 10 * ROUNDING * abs(high):  # Do not magnify rounding noise into differences.
        axes.set_ylim(low - abs(low) / 20, high + abs(high) / 20)
    axes.yaxis.set_major_locator(MaxNLocator(5, steps=_ROUND_STEPS))
    axes.yaxis.set_major_formatter(_MetricFormatter(metric))


def set_log_axis(axes: Axes, letter: str, metric: Metric) -> None:
    """Call this after drawing."""
    axes.set(**{f"{letter}scale": "log"})
    axis = axes.xaxis if letter == "x" else axes.yaxis
    axis.minorticks_off()
    axis.set_major_locator(log_locator(axis.get_view_interval(), 4 if letter == "x" else 7))
    axis.set_major_formatter(_MetricFormatter(metric, share_unit=False))


def log_locator(limits: Iterable[float], most: int = 7) -> Locator:
    low, high = limits
    if high < 10 * low:
        return MaxNLocator(3, steps=_ROUND_STEPS)
    if high < 10 ** (most / 2.5) * low:
        return LogLocator(subs=[1, 3])
    return LogLocator(numticks=most + 1)


def set_number_xaxis(axes: Axes, values: Sequence[float], is_log: bool) -> None:
    """For sizes and parameters. Call this after drawing."""
    if is_log:
        axes.set_xscale("log")
        axes.xaxis.minorticks_off()
        axes.xaxis.set_major_locator(log_locator(axes.get_xlim(), 4))
    else:
        are_whole = all(isinstance(value, int) for value in values)
        axes.locator_params("x", nbins=5, steps=_ROUND_STEPS, integer=are_whole, min_n_ticks=1)
    axes.xaxis.set_major_formatter(
        lambda x, _: f"{x:,.7g}".replace("e+0", "e").replace("e-0", "e-")
    )


class _MetricFormatter(Formatter):
    def __init__(self, metric: Metric, share_unit: bool = True) -> None:
        self.metric, self.share_unit = metric, share_unit

    def __call__(self, x: float, pos: int | None = None) -> str:
        return self._write([x])[0]

    def format_ticks(self, values: list[float]) -> list[str]:
        return self._write(values) if self.share_unit else super().format_ticks(values)

    def _write(self, values: Sequence[float]) -> list[str]:
        """In one unit, with the fewest decimals that give them all exactly."""
        assert self.axis
        low, high = self.axis.get_view_interval()
        largest = max((value for value in values if low <= value <= high), key=abs, default=high)
        style = notation(largest, self.metric)
        scaled = [value / 10.0**style.exponent for value in values]
        for decimals in range(12):
            if all(math.isclose(round(x, decimals), x, abs_tol=1e-12) for x in scaled):
                break
        style = style._replace(decimals=decimals)
        return [self.fix_minus(style.write(value)) if value else "0" for value in values]
