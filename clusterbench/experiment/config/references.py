"""The names by which one part of a config refers to another."""

from collections.abc import Mapping, Sequence

from clusterbench.errors import unknown_name
from clusterbench.experiment.algorithm import Algorithm
from clusterbench.experiment.config.claims import Claim
from clusterbench.experiment.config.document import Place
from clusterbench.experiment.config.outputs import BestOf, Output, TableSpec
from clusterbench.experiment.config.plots import DATA_AXES, PlotSpec
from clusterbench.experiment.config.problems import Problems
from clusterbench.experiment.config.schema import Config
from clusterbench.metrics import METRICS

Groups = Mapping[str, list[str]]
"""What each name stands for: a battery for its data sets, an entry for the settings of its grid."""


class References:
    """Checks each reference in the config, and replaces groups and defaults by their members."""

    def __init__(
        self, problems: Problems, config: Config, algorithms: Sequence[Algorithm], datasets: Groups
    ) -> None:
        self.problems, self.config = problems, config
        self.algorithms, self.datasets = algorithms, datasets
        entry_of = {one.reported_name: one.spec.title for one in algorithms}
        self.names = list(entry_of)
        self.members: dict[str, list[str]] = {}
        for name, entry in entry_of.items():
            self.members.setdefault(entry, []).append(name)
        self.members |= {name: [name] for name in self.names}
        self.columns = self.members | {group.name: [group.name] for group in config.best_of}

    def spell_out(self) -> None:
        config = self.config
        own = [algorithm for algorithm in self.algorithms if algorithm.code.sources]
        config.control = config.control or (own or self.algorithms)[0].reported_name
        self._check("algorithm", [config.control], self.names, ("control",))
        for index, group in enumerate(config.best_of):
            self._group(group, index)
        for index, table in enumerate(config.tables or []):
            self._table(table, ("tables", index))
        for index, plot in enumerate(config.plots or []):
            self._plot(plot, ("plots", index))
        for index, claim in enumerate(config.claims):
            self._claim(claim, ("claims", index))

    def _group(self, group: BestOf, index: int) -> None:
        place = ("best_of", index)
        if group.name in [*self.members, *(one.name for one in self.config.best_of[:index])]:
            self.problems.add(place, f"the name {group.name!r} is taken")
        group.algorithms = self._expand(group.algorithms, self.members, (*place, "algorithms"))

    def _table(self, table: TableSpec, place: Place) -> None:
        if table.name.casefold() == "settings" and any(one.spec.select for one in self.algorithms):
            problem = f"{table.name!r} is taken by the table of the settings that 'select' chose"
            self.problems.add((*place, "name"), problem)
        self._check_metrics(table.metrics, (*place, "metrics"))
        table.metrics = table.metrics or self.config.metric_names
        self._output(table, self.columns, place)
        shown = {
            name: some for name, some in self.columns.items() if {*some} <= {*table.algorithms}
        }
        table.baselines = self._expand(table.baselines, shown, (*place, "baselines"))

    def _plot(self, plot: PlotSpec, place: Place) -> None:
        if plot.kind == "cost-time":
            self._check_metrics(["cost", "time"], place)
        else:
            self._check_metrics(plot.metric, (*place, "metric"))
        plot.metric = plot.with_metric(self.config.metric_names).metric
        tables = [table.name.casefold() for table in self.config.tables or []]
        if f"{plot.name}.figure".casefold() in tables:
            self.problems.add((*place, "name"), f"{plot.name}.figure.tex is a table's file")
        self._output(plot, self.members, place)
        shown = [one for one in self.algorithms if one.reported_name in plot.algorithms]
        parameters = dict.fromkeys(name for one in shown for name in one.setting)
        axes = [*DATA_AXES, "k"]
        axes += [f"param_{name}" if name in axes else name for name in parameters]
        if plot.x and plot.x not in axes:
            problem = unknown_name("x", plot.x, axes)
            self.problems.add((*place, "x"), f"{problem} A parameter must be in a 'grid'.")

    def _claim(self, claim: Claim, place: Place) -> None:
        if claim.metric and claim.algorithm:
            self._check_metrics([claim.metric], (*place, "metric"))
            single = [name for name, members in self.columns.items() if members == [name]]
            self._check("algorithm", [claim.algorithm], single, (*place, "algorithm"))
        claim.datasets = self._datasets(claim.datasets, place)
        claim.against = self._expand(claim.against, self.columns, (*place, "against"))

    def _output(self, output: Output, valid: Groups, place: Place) -> None:
        output.datasets = self._datasets(output.datasets, place)
        named = self._expand(output.algorithms, valid, (*place, "algorithms"))
        output.algorithms = named or self.names

    def _datasets(self, names: list[str], place: Place) -> list[str]:
        named = self._expand(names, self.datasets, (*place, "datasets"), "data set")
        return named or [dataset.title for dataset in self.config.datasets]

    def _expand(
        self, names: list[str], valid: Groups, place: Place, kind: str = "algorithm"
    ) -> list[str]:
        self._check(kind, names, list(valid), place)
        return list(dict.fromkeys(member for name in names for member in valid.get(name, [])))

    def _check(self, kind: str, names: list[str], valid: Sequence[str], place: Place) -> None:
        for index, name in enumerate(names):
            if name not in valid:
                self.problems.add((*place, index), unknown_name(kind, name, valid))

    def _check_metrics(self, names: list[str], place: Place) -> None:
        known = self.config.metric_names
        for index, name in enumerate(names):
            if name in METRICS and name not in known:
                self.problems.add((*place, index), f"add {name!r} to the experiment's 'metrics'")
            elif name not in known:
                self.problems.add((*place, index), unknown_name("metric", name, known))
