"""How a config states what a paper claims."""

import re
from typing import Annotated, Literal, Self

from pydantic import Field, WithJsonSchema, model_validator

from clusterbench.experiment.config.fields import Count, MetricName, Name, Names, Section, Typed

_PRINTED_NUMBER = re.compile(r"[-+]?[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]{1,2})?%?")

Relation = Literal["lower", "higher", "at-most", "at-least"]


class Claim(Section):
    """A value (`published`), a ratio (`published`, `against`) or an ordering (`is`, `against`)."""

    says: Annotated[str, Field(min_length=1)]
    """The claim, in a sentence."""
    where: Name
    """Its place in the paper."""
    metric: MetricName | None = None
    algorithm: Name | None = None
    """The algorithm that it is about."""
    against: Names = []
    """The algorithms to divide by, or to rank it against."""
    datasets: Names = []
    """Default: all. A value or a ratio is averaged over them."""
    statistic: Literal["mean", "sd"] = "mean"
    """What to take of the metric over the runs."""
    published: Annotated[str, WithJsonSchema({"type": ["string", "number"]})] | None = None
    """The number as printed, such as 0.940 or 90.00%: its last digit sets the tolerance."""
    published_runs: Count | None = None
    """How many runs the published number is the mean of, which widens the tolerance."""
    tolerance: Annotated[float, Field(strict=True, ge=0, allow_inf_nan=False), Typed] | None = None
    """Replaces the derived tolerance. In the metric's own units: 0.01 is one point of accuracy."""
    relation: Relation | None = Field(default=None, alias="is")
    """How the algorithm's result compares with those of `against`."""
    on: Literal["all", "some"] = "all"
    """Of an ordering: whether it must hold in every comparison, or in one at least."""
    calibrated: Annotated[bool, Field(strict=True), Typed] = False
    """Whether the implementation was chosen to match this result, so that a match is no test."""
    untestable: str = ""
    """Why no verdict is possible. Whatever can be measured is still shown."""

    @model_validator(mode="after")
    def _check_form(self) -> Self:
        if self.untestable and not self.metric:
            return self
        if not (self.metric and self.algorithm):
            raise ValueError("needs 'metric' and 'algorithm', or else 'untestable'")
        if (self.published is None) == (self.relation is None):
            raise ValueError("needs either 'published' (a value or a ratio) or 'is' (an ordering)")
        if self.relation and not self.against:
            raise ValueError("an ordering needs 'against'")
        if self.published is not None and not _PRINTED_NUMBER.fullmatch(self.published):
            raise ValueError(f"'published' should be like 0.94 or 90.00%, not {self.published!r}")
        return self
