"""What an experiment's results were made from, for its report."""

import platform
from importlib import metadata

from clusterbench import __version__
from clusterbench.experiment.algorithm import Algorithm
from clusterbench.experiment.cache import Cache
from clusterbench.experiment.code.code import Code
from clusterbench.experiment.code.packages import BASE_PACKAGES
from clusterbench.experiment.config.load import Experiment
from clusterbench.experiment.own_metric import OwnMetric

_LIBRARIES = ["numpy", "scipy", "scikit-learn", "numba"]


def provenance(cache: Cache) -> dict[str, str]:
    experiment = cache.plan.experiment
    seeds = experiment.config.seeds
    is_range = len(seeds) > 1 and seeds == list(range(len(seeds)))
    facts = {
        "Config": experiment.document.path.name,
        "Seeds": f"0 to {seeds[-1]}" if is_range else ", ".join(map(str, seeds)),
        "clusterbench": __version__,
        "Python": f"{platform.python_version()} on {platform.system()} {platform.machine()}",
        "Libraries": ", ".join(f"{name} {metadata.version(name)}" for name in _LIBRARIES),
    }
    earlier = cache.earlier_code
    for name, algorithm in {run.algorithm.name: run.algorithm for run in cache.plan.runs}.items():
        digest = f"code digest {algorithm.code.digest[:12]}"
        if name in earlier:
            digest = f"code digest {earlier[name][:12]}, fitted before its code or files changed"
        facts[f"Algorithm {name}"] = "; ".join([*_description(algorithm, experiment), digest])
    for name, metric in experiment.metrics.items():
        if isinstance(metric, OwnMetric):
            code = metric.code
            parts = [f"{code.module}.{code.class_name}", *_packages(code)]
            facts[f"Metric {name}"] = "; ".join([*parts, f"code digest {code.digest[:12]}"])
    return facts


def _description(algorithm: Algorithm, experiment: Experiment) -> list[str]:
    """Its call, its calls on single data sets, and the packages that its code comes from."""
    if algorithm.spec.per_dataset:
        algorithm = next(one for one in experiment.algorithms if one.name == algorithm.name)
    calls = [f"on {name}, {algorithm.on(name).call}" for name in algorithm.spec.per_dataset]
    return [algorithm.call, *calls, *_packages(algorithm.code)]


def _packages(code: Code) -> list[str]:
    """Without the libraries that all the code shares, which are listed once."""
    names = sorted(code.packages.keys() - (BASE_PACKAGES.keys() - {code.package}))
    return [f"{code.packages[name].title} {code.packages[name].version}" for name in names]
