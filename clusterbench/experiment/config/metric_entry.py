"""How a config names its metrics."""

from typing import Annotated, Self

from pydantic import AfterValidator, BeforeValidator, model_validator

from clusterbench.errors import unknown_name
from clusterbench.experiment.config.fields import MetricName, Section, as_list, by_name, distinct
from clusterbench.metrics import METRICS


class MetricSpec(Section):
    name: MetricName

    @model_validator(mode="after")
    def _check_form(self) -> Self:
        if self.name not in METRICS:
            raise ValueError(unknown_name("metric", self.name, METRICS))
        return self


def _distinct_names(metrics: list[MetricSpec]) -> list[MetricSpec]:
    distinct([metric.name for metric in metrics])
    return metrics


MetricEntry = Annotated[
    MetricSpec, BeforeValidator(by_name, json_schema_input_type=MetricName | MetricSpec)
]
MetricEntries = Annotated[
    list[MetricEntry],
    BeforeValidator(as_list, json_schema_input_type=MetricEntry | list[MetricEntry]),
    AfterValidator(_distinct_names),
]
DEFAULT_METRICS = [
    MetricSpec(name=name)
    for name in ["cost", "time", "iterations", "ch", "accuracy", "ari", "ri", "mirkin"]
]
