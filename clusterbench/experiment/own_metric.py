"""A config's `metrics`, resolved to built-in ones and to the user's own functions."""

from dataclasses import dataclass
from pathlib import Path

from clusterbench.errors import InputError
from clusterbench.experiment.code.code import Code
from clusterbench.experiment.config.metric_entry import MetricSpec
from clusterbench.experiment.config.problems import Problems
from clusterbench.experiment.config.schema import Config
from clusterbench.experiment.execution.inspection import Inspected, inspect_classes
from clusterbench.metrics import METRICS, Clustering, Metric


@dataclass(frozen=True, kw_only=True)
class OwnMetric(Metric):
    """A function of the classes and the labels if it `needs_classes`, else of X and the labels."""

    code: Code


def resolve_metrics(config: Config, folder: Path, problems: Problems) -> dict[str, Metric]:
    inspected = inspect_classes([spec.use for spec in config.metrics if spec.use], folder)
    metrics = {}
    for index, spec in enumerate(config.metrics):
        with problems.at("metrics", index, "use"):
            metrics[spec.name] = (
                _own_metric(spec, inspected[spec.use], config) if spec.use else METRICS[spec.name]
            )
    return metrics


def _own_metric(spec: MetricSpec, inspected: Inspected, config: Config) -> OwnMetric:
    if isinstance(inspected, str):
        raise InputError(inspected)
    code, interface = inspected
    if not interface.is_function or len(interface.parameters) < 2 or len(interface.required) > 2:
        raise InputError(
            f"a metric is a function f(classes, labels) or f(X, labels), "
            f"not {code.class_name}({', '.join(interface.parameters)})"
        )
    return OwnMetric(
        spec.name,
        spec.name,
        _never_here,
        higher_is_better=None if spec.best == "neither" else spec.best == "highest",
        needs_classes=interface.parameters[0] != "X",
        noise="as given" if config.noise == "group" else "by rule",
        code=code,
    )


def _never_here(_: Clustering) -> float:
    raise RuntimeError("a user's metric is computed by `OwnScores`, in a process of its own")
