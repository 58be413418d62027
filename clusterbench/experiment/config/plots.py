"""How a config asks for figures."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from clusterbench.experiment.config.fields import MetricName, Name, OneOrMore, Whole
from clusterbench.experiment.config.outputs import Output
from clusterbench.experiment.config.style import Width

DATA_AXES = ("n", "features", "outliers")
"""What a curve can be drawn against, besides k and the parameters."""


class PlotSpec(Output):
    kind: Literal[
        "clusters", "gallery", "bars", "spread", "heatmap", "cost-time", "curve", "by-k",
        "critical-difference",
    ] = "clusters"  # fmt: skip
    """What to draw."""
    metric: OneOrMore[MetricName] = []
    """The metric to show; a curve takes several. Default: the experiment's first, but the cost, if
    it has that, for `bars`, `spread`, `by-k` and `critical-difference`."""
    width: Width | None = None
    """`column`, `page` or inches. Default: the style's."""
    x: Name | None = None
    """Of `curve`: a parameter of a grid, or `n`, `features`, `outliers` or `k`."""
    log: OneOrMore[Literal["x", "y"]] | None = None
    """Of `curve`: the logarithmic axes. Default: those that suit the values."""
    average: bool = False
    """Of a `curve` against a parameter: one chart of the means over the data sets."""
    dimensions: Annotated[Literal[2, 3], Whole] = 2
    """Of `clusters`: how many principal components to show when there are more features."""
    projection: OneOrMore[Literal["pca", "tsne"]] = Field(default=["pca"], min_length=1)
    """Of `clusters`: how to show data with more features. Both give a row each."""
    starts: bool = False
    """Of `clusters`: mark the starting centres."""
    truth: bool = False
    """Of `clusters` and `gallery`: add a panel with the true classes."""

    def with_metric(self, metrics: list[str]) -> Self:
        """With its default filled in from the experiment's `metrics`."""
        if self.kind == "cost-time":
            return self.model_copy(update={"metric": ["cost", "time"]})
        takes_cost = self.kind in ("bars", "spread", "by-k", "critical-difference")
        default = "cost" if takes_cost and "cost" in metrics else metrics[0]
        return self.model_copy(update={"metric": self.metric or [default]})

    @model_validator(mode="after")
    def _check_keys(self) -> Self:
        if self.kind == "curve" and not self.x:
            raise ValueError("a curve needs 'x': a parameter of a grid, n, features, outliers or k")
        if self.kind != "curve" and (self.x or self.log or len(self.metric) > 1):
            raise ValueError("'x', 'log' and a list of metrics are for 'kind: curve'")
        if self.average and self.x in (None, "k", *DATA_AXES):
            raise ValueError("'average' is for a curve against a parameter")
        if "tsne" in self.projection and (self.kind != "clusters" or self.dimensions == 3):
            raise ValueError("t-SNE is for 'kind: clusters' in 2 dimensions")
        return self
