"""How a config asks for figures."""

from typing import Annotated, Literal

from clusterbench.experiment.config.fields import MetricName, Whole
from clusterbench.experiment.config.outputs import Output


class PlotSpec(Output):
    kind: Literal["clusters", "bars", "spread", "cost-time", "by-k", "critical-difference"] = (
        "clusters"
    )
    """What to draw."""
    metric: MetricName = "cost"
    """The metric of `bars`, `spread`, `by-k` and `critical-difference`."""
    dimensions: Annotated[Literal[2, 3], Whole] = 2
    """Of `clusters`: how many principal components to show when there are more features."""
    starts: bool = False
    """Of `clusters`: mark the starting centres."""
    truth: bool = False
    """Of `clusters`: add a panel with the true classes."""
