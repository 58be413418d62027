"""Mean ± sd of metrics, by data set and algorithm."""

import math
from dataclasses import replace

from clusterbench.analysis.ratios import mean_ratio, ratio
from clusterbench.analysis.summary import Case, Summaries, Summary, cases_of, is_swept
from clusterbench.experiment.config.outputs import TableSpec
from clusterbench.experiment.scored_runs import OK, ScoredRuns
from clusterbench.report.closing import ClosingRows
from clusterbench.report.notes import Footnotes, Remarks
from clusterbench.report.numbers import UNDEFINED, Notation, notation, write_ratio
from clusterbench.report.table import Cell, Row, Table, mark_best

_MANY_ALGORITHMS = 7
"""From this many across, scores have three decimals, so that the table fits a page."""
_GAPS = {OK: UNDEFINED, "unavailable": "n/a", "pending": "not run"}
_GAP_NOTES = {
    UNDEFINED: "the metric is not defined there.",
    "n/a": "the data set was unavailable.",
    "not run": "the fits have not been done yet.",
    "failed": "every run failed; runs.csv has the messages.",
}


def gap(summary: Summary) -> str:
    """What stands in for a mean that does not exist."""
    return _GAPS.get(summary.status, "failed")


def case_cells(case: Case, swept: bool) -> list[Cell]:
    name, k = case
    return [Cell(name), Cell(str(k or UNDEFINED), k or math.nan)] if swept else [Cell(name)]


def results_table(results: ScoredRuns, summaries: Summaries, spec: TableSpec) -> Table:
    return _Builder(results, summaries, spec).table()


class _Builder:
    def __init__(self, results: ScoredRuns, summaries: Summaries, spec: TableSpec) -> None:
        self.results, self.summaries, self.spec = results, summaries, spec
        self.metrics = results.metrics
        self.is_across = len(spec.metrics) == 1
        is_crowded = self.is_across and len(spec.algorithms) >= _MANY_ALGORITHMS
        if is_crowded and spec.decimals is None and self.metrics[spec.metrics[0]].decimals == 4:
            self.spec = spec.model_copy(update={"decimals": 3})
        self.cases = cases_of(summaries, spec.datasets)
        self.swept = is_swept(self.cases)
        self.footnotes = Footnotes(results, spec.algorithms)
        self.closing = ClosingRows(results, summaries, self.spec)
        self.has_mean_ratio = bool(spec.baselines) and len(spec.datasets) > 1
        self.keys = ["Data set", "k"] if self.swept else ["Data set"]
        self.shown = {
            (case, name, metric): summaries[*case, name, metric]
            for case in self.cases
            for name in spec.algorithms
            for metric in spec.metrics
        }
        self.styles = {key: self._style(*key) for key in self.shown}
        # The algorithms and metrics with an sd that does not print as zero.
        self.with_sd = {
            key[1:]
            for key, one in self.shown.items()
            if spec.sd is not False and one.sd > 0 and self.styles[key].digits(one.sd).strip("0.")
        }

    def table(self) -> Table:
        spec, across = self.spec, self.is_across
        columns, rows, footer = self._algorithms_across() if across else self._algorithms_down()
        may_drop_sd = self.with_sd and spec.sd is None
        return Table(
            spec.name,
            spec.title or ", ".join(self.metrics[name].title for name in spec.metrics),
            columns,
            rows,
            self._notes(),
            keys=len(self.keys) + (not across),
            footer=footer,
            bold_means=self._best_in_words(),
            note_without_sd=self._runs_notes(with_sd=False)[0] if may_drop_sd else "",
        )

    def _footer_keys(self, label: str) -> list[Cell]:
        return [Cell(label), Cell()][: len(self.keys)]

    def _algorithms_across(self) -> tuple[list[str], list[Row], list[Row]]:
        spec, label, (metric,) = self.spec, self.footnotes.label, self.spec.metrics
        others = [name for name in spec.algorithms if name not in spec.baselines] or spec.algorithms
        pairs = [(name, base) for base in spec.baselines for name in others if name != base]
        columns = [*self.keys, *map(label, spec.algorithms)]
        columns += [f"{label(name)} / {label(base)}" for name, base in pairs]
        rows: list[Row] = [
            case_cells(case, self.swept)
            + self._compared(case, metric)
            + [self._ratio(case, *pair, metric) for pair in pairs]
            for case in self.cases
        ]
        footer: list[Row] = []
        if self.has_mean_ratio:
            row = self._footer_keys("Mean ratio") + [Cell()] * len(spec.algorithms)
            footer.append(row + [self._mean_ratio(*pair, metric) for pair in pairs])
        for title, cells in self.closing.cells.items():
            row = [cells.get((metric, name), Cell()) for name in spec.algorithms]
            footer.append(self._footer_keys(title) + row + [Cell()] * len(pairs))
        return columns, rows, footer

    def _algorithms_down(self) -> tuple[list[str], list[Row], list[Row]]:
        spec, label = self.spec, self.footnotes.label
        columns = [*self.keys, "Algorithm"]
        for title in (self.metrics[metric].title for metric in spec.metrics):
            columns += [title, *(f"{title} / {label(base)}" for base in spec.baselines)]
        rows: list[Row] = []
        for case in self.cases:
            compared = {metric: self._compared(case, metric) for metric in spec.metrics}
            for index, name in enumerate(spec.algorithms):
                row = [*case_cells(case, self.swept), Cell(label(name))]
                for metric in spec.metrics:
                    row.append(compared[metric][index])
                    row += [self._ratio(case, name, base, metric) for base in spec.baselines]
                rows.append(row)
        footer: list[Row] = []
        for name in spec.algorithms if self.has_mean_ratio else []:
            row = [*self._footer_keys("Mean ratio"), Cell(label(name))]
            for metric in spec.metrics:
                row += [Cell(), *(self._mean_ratio(name, base, metric) for base in spec.baselines)]
            footer.append(row)
        for title, cells in self.closing.cells.items():
            for name in spec.algorithms:
                row = []
                for metric in spec.metrics:
                    row += [cells.get((metric, name), Cell()), *[Cell()] * len(spec.baselines)]
                if any(cell.text for cell in row):
                    footer.append([*self._footer_keys(title), Cell(label(name)), *row])
        return columns, rows, footer

    def _style(self, case: Case, name: str, metric: str) -> Notation:
        group = [self.shown[case, other, metric] for other in self.spec.algorithms]
        mean, means = self.shown[case, name, metric].mean, [one.mean for one in group if one.runs]
        return notation(mean, self.metrics[metric], means, self.spec.decimals)

    def _compared(self, case: Case, metric_name: str) -> list[Cell]:
        """A cell for each algorithm, with the best and the second best marked."""
        metric = self.metrics[metric_name]
        keys = [(case, name, metric_name) for name in self.spec.algorithms]
        found = [(self.shown[key], self.styles[key], key[1:] in self.with_sd) for key in keys]
        means = [Cell(style.write(one.mean), one.mean) for one, style, _ in found]
        cells, places = [], mark_best(means, metric.higher_is_better)
        for (one, style, has_sd), cell in zip(found, places, strict=True):
            text = style.write(one.mean, one.sd if has_sd else math.nan) if one.runs else gap(one)
            details = {"mean": one.mean, "sd": one.sd, "runs": one.runs, "planned": one.planned}
            winner = {"winner": "; ".join(one.winners)} if one.winners else {}
            cell = replace(cell, text=text, remark=self._remark(one), details=details | winner)
            cells.append(replace(cell, timed=metric.varies_by_machine))
        return cells

    def _remark(self, one: Summary) -> str:
        parts = []
        if one.winners:
            ties = len(one.winners) - 1
            parts.append(self.footnotes.label(one.winners[0]) + f" +{ties}" * (ties > 0))
        if one.runs and one.absent:
            parts.append(f"without {', '.join(one.absent)}")
        if 0 < one.runs < one.planned:
            parts.append(f"{one.runs}/{one.planned}")
        return ", ".join(parts)

    def _ratio(self, case: Case, name: str, baseline: str, metric: str) -> Cell:
        return self._ratio_cell(ratio(self.summaries, case, name, baseline, metric), metric)

    def _mean_ratio(self, name: str, baseline: str, metric: str) -> Cell:
        value, used = mean_ratio(self.summaries, self.cases, name, baseline, metric)
        total = len(self.spec.datasets)
        return self._ratio_cell(value, metric, f"{used} of {total} sets" * (0 < used < total))

    def _ratio_cell(self, value: float, metric: str, remark: str = "") -> Cell:
        text = "" if math.isnan(value) else write_ratio(value)
        return Cell(text, value, remark=remark, timed=self.metrics[metric].varies_by_machine)

    def _best_in_words(self) -> str:
        directions = {self.metrics[name].higher_is_better for name in self.spec.metrics} - {None}
        if len(directions) != 1:
            return "the best"
        return f"the best ({'highest' if directions.pop() else 'lowest'})"

    def _runs_notes(self, with_sd: bool) -> list[str]:
        scored = {key: one for key, one in self.shown.items() if one.runs}
        counts = sorted({one.planned for one in scored.values()} - {1})
        single = any(one.planned == 1 for one in scored.values())
        runs = f"over {' or '.join(f'{n:,}' for n in counts)} runs"
        if not with_sd:
            return [f"Mean {runs}{', or one deterministic fit' * single}."] * bool(counts)
        lone = ["is one deterministic fit"] * single
        if any(one.runs > 1 and key[1:] not in self.with_sd for key, one in scored.items()):
            lone.append("has an sd that rounds to 0")
        return [f"Mean ± sd {runs}" + f"; a lone value {' or '.join(lone)}" * bool(lone) + "."]

    def _notes(self) -> list[str]:
        spec, shown = self.spec, self.shown.values()
        notes = self._runs_notes(bool(self.with_sd))
        if partial := next((one for one in shown if 0 < one.runs < one.planned), None):
            notes.append(
                f"{partial.runs}/{partial.planned}: the mean is of the {partial.runs} runs "
                f"of {partial.planned} that gave a value."
            )
        gaps = {gap(one) for one in shown if not one.runs}
        notes += [f"“{mark}”: {note}" for mark, note in _GAP_NOTES.items() if mark in gaps]
        if spec.baselines:
            mean = "; the mean ratio is their arithmetic mean over the data sets"
            notes.append(f"Ratios are of the means{mean * self.has_mean_ratio}.")
        notes += self.closing.notes
        remarks, metrics = Remarks(self.results, spec.datasets, spec.algorithms), spec.metrics
        notes += remarks.best_of(metrics) + remarks.references(metrics)
        notes += remarks.failed_metrics(metrics) + remarks.noise(metrics) + remarks.timing(metrics)
        return notes + self.footnotes.notes
