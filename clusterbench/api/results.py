"""An experiment's results, for Python programs."""

from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from clusterbench.errors import InputError, unknown_name
from clusterbench.experiment.config.outputs import TableSpec
from clusterbench.experiment.fit import OK
from clusterbench.messages import count
from clusterbench.report.figures import build_figure, list_figures
from clusterbench.report.formats.frame import to_frame
from clusterbench.report.publish import Publication, compose
from clusterbench.report.results_table import results_table
from clusterbench.report.table import Table

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Results:
    """What `clusterbench.run` and `clusterbench.load` return."""

    def __init__(self, publication: Publication, folder: Path) -> None:
        self.publication, self.folder = publication, folder
        self.name = publication.results.name
        self._scored, self._summaries = publication.results, publication.summaries

    def __repr__(self) -> str:
        sizes = (
            count(len(self._scored.algorithm_names), "algorithm"),
            count(len(self._scored.dataset_names), "data set"),
            count(len(self._scored.all_runs), "run"),
        )
        return f"<Results of {self.name}: {', '.join(sizes)}>"

    @cached_property
    def runs(self) -> pd.DataFrame:
        """One row a fit, with its data's size, its parameters and its scores.

        With `select`, every setting is here; `chosen` and `reported_as` tell what the tables use.
        """
        return self._scored.all_runs.copy()

    @property
    def is_complete(self) -> bool:
        """Whether every run succeeded, and no metric failed."""
        return self._scored.failed_runs.empty

    @property
    def tables(self) -> list[str]:
        """The names of the report's tables."""
        return [table.name for table in self.publication.all_tables]

    @property
    def figures(self) -> list[str]:
        """The names of the report's figures."""
        return list(list_figures(self._scored, self._summaries))

    def table(self, name: str) -> pd.DataFrame:
        """A table of the report, or any metric's means: data sets down, algorithms across."""
        if name not in self._unmarked_tables:
            raise InputError(unknown_name("table or metric", name, self._unmarked_tables))
        return to_frame(self._unmarked_tables[name])

    def figure(self, name: str) -> "Figure":
        """A figure of the report, drawn afresh."""
        return build_figure(self._scored, self._summaries, name)

    def labels(
        self,
        dataset: str,
        algorithm: str,
        seed: int | None = None,
        k: int | None = None,
        data_seed: int | None = None,
    ) -> np.ndarray:
        """The labels of one fit, with −1 for noise. By default, of the first seed and draw."""
        runs = self._scored.all_runs
        if self._scored.tuned and algorithm not in set(runs["algorithm"]):
            runs = runs[runs["chosen"]].assign(algorithm=runs["reported_as"])
        for column, value in {"dataset": dataset, "algorithm": algorithm}.items():
            if value not in set(runs[column]):
                raise InputError(unknown_name(column, value, runs[column].unique()))
            runs = runs[runs[column] == value]
        k = k or self._scored.reference_ks.get(dataset, [None])[0]
        if k is None and runs["k"].nunique() > 1:
            raise InputError(f"{dataset} has several k: give k= as one of {_values(runs['k'])}")
        for column, number in {"k": k, "seed": seed, "data_seed": data_seed}.items():
            # A deterministic fit stands for every seed.
            if number is not None and runs[column].notna().any():
                if number not in set(runs[column]):
                    raise InputError(f"no {column} {number} among {_values(runs[column])}")
                runs = runs[runs[column] == number]
        run = runs.iloc[0]
        if run["status"] != OK:
            raise InputError(f"{algorithm} on {dataset} gave no labels: {run['message']}")
        return self._scored.labelling(runs.index[0]).labels

    @cached_property
    def _unmarked_tables(self) -> dict[str, Table]:
        """Without footnote marks, so that a column has its algorithm's own name."""
        scored = replace(self._scored, notes={})
        tables = {
            table.name: table for table in compose(scored, self.publication.claims).all_tables
        }
        algorithms = scored.algorithm_names + [group.name for group in scored.best_of]
        for metric in set(scored.metrics) - tables.keys():
            spec = TableSpec(
                name=metric, datasets=scored.dataset_names, algorithms=algorithms, metrics=[metric]
            )
            tables[metric] = results_table(scored, self._summaries, spec)
        return tables


def _values(column: pd.Series) -> list[int]:
    return column.dropna().unique().tolist()
