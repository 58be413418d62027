"""From a file to an experiment that has been checked whole."""

from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from clusterbench.errors import InputError, unknown_name
from clusterbench.experiment.algorithm import Algorithm
from clusterbench.experiment.config.bundled import bundled_configs
from clusterbench.experiment.config.document import Document
from clusterbench.experiment.config.members import Member, by_name, name_is_taken, spell_out
from clusterbench.experiment.config.per_dataset import by_dataset, check_on_each
from clusterbench.experiment.config.problems import Problems
from clusterbench.experiment.config.references import References
from clusterbench.experiment.config.schema import Config
from clusterbench.experiment.config.style import read_matplotlib_style
from clusterbench.experiment.execution.inspection import inspect_classes
from clusterbench.experiment.own_metric import own_metric
from clusterbench.experiment.resolve import resolve_all
from clusterbench.metrics import METRICS, Metric

MAX_RUNS = 1_000_000


@dataclass(frozen=True)
class Experiment:
    document: Document
    config: Config
    """With every grid spelt out, and every default filled in, wherever algorithms are named."""
    algorithms: list[Algorithm]
    datasets: list[Member]
    metrics: dict[str, Metric]
    selecting: dict[str, Metric]
    """For each entry with `select`, that metric, which `metrics` need not have."""

    @property
    def name(self) -> str:
        return self.document.path.stem

    @property
    def all_metrics(self) -> dict[str, Metric]:
        return self.metrics | {metric.name: metric for metric in self.selecting.values()}

    @property
    def folder(self) -> Path:
        """What relative paths in the config start from."""
        return self.document.path.parent


def read_config(document: Document) -> Config:
    """Check the keys and values alone: this runs none of the code that the config names."""
    problems = Problems(document)
    try:
        config = Config.model_validate(document.value or {})
    except ValidationError as error:
        problems.add_validation(error, Config)
    problems.raise_any()
    return config


def configs_by_paper() -> dict[str, list[Path]]:
    """The bundled configs of each paper, those that it shares with others last."""
    papers = {path: read_config(Document(path)).paper for path in bundled_configs().values()}
    by_paper: dict[str, list[Path]] = {}
    for path in sorted(papers, key=lambda path: len(papers[path])):
        for paper in papers[path]:
            by_paper.setdefault(paper, []).append(path)
    return dict(sorted(by_paper.items()))


def load_experiment(source: Path | Document) -> Experiment:
    document = source if isinstance(source, Document) else Document(source)
    path = document.path
    if path.stem.startswith("."):
        raise InputError(
            f"{document}: a config's name becomes a folder's, so it cannot start with '.'"
        )
    config = read_config(document)
    problems = Problems(document)

    datasets = spell_out(config.datasets, path.parent, problems)
    config.datasets = list(datasets)
    if config.style.matplotlib:
        config.style.matplotlib = str((path.parent / config.style.matplotlib).absolute())
        with problems.at("style", "matplotlib"):
            read_matplotlib_style(Path(config.style.matplotlib))
    _check_distinct(problems, "algorithms", [spec.title for spec in config.algorithms])
    _check_distinct(problems, "tables", [table.name.casefold() for table in config.tables or []])
    _check_distinct(problems, "plots", [plot.name.casefold() for plot in config.plots or []])

    names = by_name(datasets)
    for index, spec in enumerate(config.algorithms):
        with problems.at("algorithms", index):
            spec.per_dataset = by_dataset(spec, names)
    algorithms = resolve_all(config.algorithms, path.parent, problems)
    metrics = _metrics(problems, config, path.parent)
    problems.raise_any()

    for index, spec in enumerate(config.algorithms):
        with problems.at("algorithms", index):
            check_on_each(next(one for one in algorithms if one.spec is spec), datasets)
    tuned = [spec.title for spec in config.algorithms if spec.select]
    _check_distinct(problems, "algorithms", [*(one.name for one in algorithms), *tuned])
    _check_size(problems, config, algorithms)
    References(problems, config, algorithms, names).spell_out()
    selecting = _selecting(problems, config, METRICS | metrics)
    problems.raise_any()
    return Experiment(document, config, algorithms, datasets, metrics, selecting)


def _metrics(problems: Problems, config: Config, folder: Path) -> dict[str, Metric]:
    code_of = inspect_classes([spec.use for spec in config.metrics if spec.use], folder)
    metrics = {}
    for index, spec in enumerate(config.metrics):
        with problems.at("metrics", index, "use"):
            own = spec.use and own_metric(spec, code_of(spec.use), config.noise)
            metrics[spec.name] = own or METRICS[spec.name]
    return metrics


def _selecting(problems: Problems, config: Config, known: dict[str, Metric]) -> dict[str, Metric]:
    selecting = {}
    for index, spec in enumerate(config.algorithms):
        place = ("algorithms", index, "select")
        if not spec.select:
            continue
        if spec.select not in known:
            problems.add(place, unknown_name("metric", spec.select, known))
        elif known[spec.select].higher_is_better is None:
            problems.add(place, f"{spec.select!r} has no best value to select by")
        else:
            selecting[spec.title] = known[spec.select]
    return selecting


def _check_distinct(problems: Problems, key: str, names: list[str]) -> None:
    seen = set()
    for index, name in enumerate(names):
        if name in seen:
            problems.add((key, index), name_is_taken(name))
        seen.add(name)


def _check_size(problems: Problems, config: Config, algorithms: list[Algorithm]) -> None:
    cases = sum(dataset.draws * max(len(dataset.k), 1) for dataset in config.datasets)
    runs = cases * sum(len(algorithm.seeds(config.seeds)) for algorithm in algorithms)
    if runs > MAX_RUNS:
        problems.add((), f"this asks for {runs:,} runs; the limit is {MAX_RUNS:,}")
