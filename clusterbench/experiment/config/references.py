"""The names by which one part of a config refers to another."""

from collections.abc import Mapping, Sequence
from typing import TypeVar

from clusterbench.errors import unknown_name
from clusterbench.experiment.algorithm import Algorithm
from clusterbench.experiment.config.claims import Claim
from clusterbench.experiment.config.document import Place
from clusterbench.experiment.config.outputs import BestOf, Output, TableSpec
from clusterbench.experiment.config.plots import DATA_AXES, PlotSpec
from clusterbench.experiment.config.problems import Problems
from clusterbench.experiment.config.schema import Config
from clusterbench.metrics import METRICS

AnyOutput = TypeVar("AnyOutput", bound=Output)


def reported_name(algorithm: Algorithm) -> str:
    """Its name in the report, where the settings of an entry with `select` are one algorithm."""
    return algorithm.entry if algorithm.select else algorithm.name


class References:
    """Checks each reference, and spells out the grids and the defaults behind it."""

    def __init__(
        self,
        problems: Problems,
        config: Config,
        families: Mapping[str, list[Algorithm]],
        datasets_by_name: Mapping[str, list[str]],
    ) -> None:
        self.problems, self.config = problems, config
        self.algorithms = [algorithm for family in families.values() for algorithm in family]
        self.datasets = [dataset.title for dataset in config.datasets]
        self.datasets_by_name = datasets_by_name
        # The name of an entry with a grid stands for all of its combinations.
        self.members = {
            title: list(dict.fromkeys(map(reported_name, family)))
            for title, family in families.items()
        }
        self.names = [name for names in self.members.values() for name in names]
        self.members |= {name: [name] for name in self.names}
        self.columns = self.members | {group.name: [group.name] for group in config.best_of}

    def spelt_out(self) -> Config:
        config = self.config
        own = [algorithm for algorithm in self.algorithms if algorithm.code.sources]
        control = config.control or reported_name((own or self.algorithms)[0])
        self._check("algorithm", [control], self.names, ("control",))
        return config.model_copy(
            update={
                "control": control,
                "best_of": [self._group(group, i) for i, group in enumerate(config.best_of)],
                "tables": config.tables
                and [self._table(t, i) for i, t in enumerate(config.tables)],
                "plots": config.plots and [self._plot(p, i) for i, p in enumerate(config.plots)],
                "claims": [self._claim(claim, i) for i, claim in enumerate(config.claims)],
            }
        )

    def _group(self, group: BestOf, index: int) -> BestOf:
        taken = [*self.members, *(earlier.name for earlier in self.config.best_of[:index])]
        if group.name in taken:
            self.problems.add(("best_of", index), f"the name {group.name!r} is taken")
        members = self._expand(group.algorithms, self.members, ("best_of", index, "algorithms"))
        return group.model_copy(update={"algorithms": members})

    def _table(self, table: TableSpec, index: int) -> TableSpec:
        place = ("tables", index)
        if table.name.casefold() == "settings" and any(one.select for one in self.algorithms):
            problem = f"{table.name!r} is taken by the table of the settings that 'select' chose"
            self.problems.add((*place, "name"), problem)
        self._check_metrics(table.metrics, (*place, "metrics"))
        table = self._output(table, self.columns, place)
        shown = {name: self.columns[name] for name in self.columns if self._within(name, table)}
        baselines = self._expand(table.baselines, shown, (*place, "baselines"))
        metrics = table.metrics or self.config.metric_names
        return table.model_copy(update={"metrics": metrics, "baselines": baselines})

    def _within(self, name: str, table: TableSpec) -> bool:
        return set(self.columns[name]) <= set(table.algorithms)

    def _plot(self, plot: PlotSpec, index: int) -> PlotSpec:
        place = ("plots", index)
        if plot.kind == "cost-time":
            self._check_metrics(["cost", "time"], place)
        else:
            self._check_metrics(plot.metric, (*place, "metric"))
        if f"{plot.name}.figure".casefold() in (
            t.name.casefold() for t in self.config.tables or []
        ):
            self.problems.add((*place, "name"), f"{plot.name}.figure.tex is a table's file")
        plot = self._output(plot.with_metric(self.config.metric_names), self.members, place)
        shown = [one for one in self.algorithms if reported_name(one) in plot.algorithms]
        parameters = dict.fromkeys(name for one in shown for name in one.setting)
        axes = [*DATA_AXES, "k"]
        axes += [f"param_{name}" if name in axes else name for name in parameters]
        if plot.x and plot.x not in axes:
            problem = unknown_name("x", plot.x, axes)
            self.problems.add((*place, "x"), f"{problem} A parameter must be in a 'grid'.")
        return plot

    def _claim(self, claim: Claim, index: int) -> Claim:
        place = ("claims", index)
        if claim.metric and claim.algorithm:
            self._check_metrics([claim.metric], (*place, "metric"))
            single = [name for name, members in self.columns.items() if members == [name]]
            self._check("algorithm", [claim.algorithm], single, (*place, "algorithm"))
        datasets = self._datasets(claim.datasets, (*place, "datasets"))
        against = self._expand(claim.against, self.columns, (*place, "against"))
        return claim.model_copy(update={"datasets": datasets, "against": against})

    def _output(self, output: AnyOutput, valid: Mapping[str, list[str]], place: Place) -> AnyOutput:
        datasets = self._datasets(output.datasets, (*place, "datasets"))
        algorithms = self._expand(output.algorithms, valid, (*place, "algorithms"))
        return output.model_copy(
            update={
                "datasets": datasets,
                "algorithms": algorithms or self.names,
            }
        )

    def _datasets(self, names: list[str], place: Place) -> list[str]:
        """A battery, a pattern or a sweep stands for all of its sets, and no name for every set."""
        self._check("data set", names, list(self.datasets_by_name), place)
        sets = (one for name in names for one in self.datasets_by_name.get(name, []))
        return list(dict.fromkeys(sets)) or self.datasets

    def _expand(self, names: list[str], valid: Mapping[str, list[str]], place: Place) -> list[str]:
        self._check("algorithm", names, list(valid), place)
        return list(dict.fromkeys(member for name in names for member in valid.get(name, [])))

    def _check(self, kind: str, names: list[str], valid: Sequence[str], place: Place) -> None:
        for index, name in enumerate(names):
            if name not in valid:
                self.problems.add((*place, index), unknown_name(kind, name, valid))

    def _check_metrics(self, names: list[str], place: Place) -> None:
        for index, name in enumerate(names):
            if name in self.config.metric_names:
                continue
            if name in METRICS:
                problem = f"add {name!r} to the experiment's 'metrics'"
            else:
                problem = unknown_name("metric", name, self.config.metric_names)
            self.problems.add((*place, index), problem)
