"""What an experiment's results were made from, for its report."""

import platform
from importlib import metadata

from clusterbench import __version__
from clusterbench.experiment.cache import Cache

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
        digest = algorithm.code.digest[:12]
        if name in earlier:
            digest = f"{earlier[name][:12]}, fitted before its code, libraries or files changed"
        facts[f"Algorithm {name}"] = (
            f"{algorithm.code.module}.{algorithm.call}, code digest {digest}"
        )
    return facts
