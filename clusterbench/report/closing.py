"""The closing rows of a table of results: what sums up each algorithm over the data sets."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from clusterbench.analysis.paired import compare
from clusterbench.analysis.ranks import rank
from clusterbench.analysis.scores import Scores, scores_of
from clusterbench.analysis.summary import Summaries
from clusterbench.experiment.config.outputs import TableSpec
from clusterbench.experiment.scored_runs import ScoredRuns
from clusterbench.metrics import Metric
from clusterbench.report.numbers import notation, write_ratio
from clusterbench.report.table import Cell, Row, mark_best


class ClosingRows:
    """Ranks and wins are those of the statistics, for this table's data sets and algorithms."""

    def __init__(self, results: ScoredRuns, summaries: Summaries, spec: TableSpec) -> None:
        self.cells: dict[str, dict[tuple[str, str], Cell]] = {}
        """By the row's label, then by metric and algorithm."""
        self.notes: list[str] = []
        usual = ["mean", "rank", "wins"] if len(spec.metrics) == 1 else []
        wanted = usual if spec.closing is None else spec.closing
        # A `best_of` is picked after the fact, so it takes no part in statistics.
        fitted = [name for name in spec.algorithms if name in results.algorithm_names]
        for kind in wanted:
            for metric in (results.metrics[name] for name in spec.metrics):
                shown = spec.algorithms if kind == "mean" else fitted
                scores = scores_of(results, summaries, metric.name, spec.datasets, shown)
                if scores.losses.index.nunique() < 2:
                    continue
                if kind == "mean":
                    self._add_means(metric, scores, spec.decimals)
                elif kind == "rank" and metric.higher_is_better is not None:
                    self._add_ranks(metric, scores)
                elif kind == "wins" and metric.higher_is_better is not None:
                    self._add_wins(metric, scores, results.control)

    def _add_means(self, metric: Metric, scores: Scores, decimals: int | None) -> None:
        values = -scores.losses if metric.higher_is_better else scores.losses
        # In a mean of costs or times, the data set with the largest would be all that counts.
        if as_ratios := metric.is_relative:
            positive = values.where(values > 0)
            best = positive.max(axis=1) if metric.higher_is_better else positive.min(axis=1)
            values = np.log(positive.div(best, axis=0))
        by_dataset = values[np.isfinite(values).all(axis=1)].groupby(level=0).mean()
        if len(by_dataset) < 2 or (as_ratios and values.shape[1] < 2):
            return
        if as_ratios:
            label, means = "Mean / best", np.exp(by_dataset.mean())
            texts = means.map(write_ratio)
            self._note(f"{label}: the geometric mean of the ratios to each data set's best.")
        else:
            label, means = "Mean", by_dataset.mean()
            texts = means.map(lambda mean: notation(mean, metric, means, decimals).write(mean))
        cells = [Cell(text, mean) for text, mean in zip(texts, means, strict=True)]
        self._add(label, metric, means.index, mark_best(cells, metric.higher_is_better))
        self._note_gaps(label, len(by_dataset), scores, "a positive" if as_ratios else "a")

    def _add_ranks(self, metric: Metric, scores: Scores) -> None:
        if ranking := rank(scores):
            cells = [Cell(f"{value:.2f}", value) for value in ranking.ranks.values()]
            self._add("Average rank", metric, ranking.ranks, mark_best(cells, False))
            self._note("Rank 1 is the best.")
            self._note_gaps("Average rank", len(ranking.datasets), scores)

    def _add_wins(self, metric: Metric, scores: Scores, control: str) -> None:
        for one in compare(scores, control):
            counts = {f"{control} wins": one.wins, "Ties": one.ties, f"{control} loses": one.losses}
            for label, number in counts.items():
                self._add(label, metric, [one.other], [Cell(str(number), number)])
            self._note("Wins, ties and losses count data sets, by the unrounded means.")

    def _add(self, label: str, metric: Metric, algorithms: Iterable[str], cells: Row) -> None:
        for name, cell in zip(algorithms, cells, strict=True):
            self.cells.setdefault(label, {})[metric.name, name] = replace(
                cell, details={"mean": cell.value or 0}, timed=metric.varies_by_machine
            )

    def _note_gaps(self, label: str, used: int, scores: Scores, kind: str = "a") -> None:
        if used < (total := scores.losses.index.nunique()):
            self._note(f"{label}: over the {used} of {total} sets where all have {kind} value.")
        if scores.losses.index.has_duplicates:
            self._note("A data set counts once, with all its k, preparations or steps of a sweep.")

    def _note(self, note: str) -> None:
        if note not in self.notes:
            self.notes.append(note)
