"""The tables of an experiment."""

import math

from clusterbench.analysis.summary import Case, Summaries, cases_of, is_swept
from clusterbench.experiment.config.outputs import TableSpec
from clusterbench.experiment.scored_runs import ScoredRuns
from clusterbench.report.notes import Footnotes
from clusterbench.report.numbers import UNDEFINED
from clusterbench.report.results_table import case_cells, results_table
from clusterbench.report.table import GAP, Cell, Table

_SCREENFUL = 40
_NONE_VALID = (
    "None valid: every setting failed or had no value of the metric in some run. The first of "
    "those with the most successful runs stands in, and ranks last by any metric that it lacks."
)


def build_tables(results: ScoredRuns, summaries: Summaries) -> list[Table]:
    specs = _usual_tables(results, summaries) if results.tables is None else results.tables
    build = {"results": results_table, "datasets": datasets_table}
    tables = [build[spec.kind](results, summaries, spec) for spec in specs]
    return [*tables, settings_table(results, summaries)] if results.tuned else tables


def headline_tables(results: ScoredRuns, tables: list[Table]) -> list[Table]:
    """Those to print: all that the config asks for, but only a screenful of the usual ones."""
    if results.tables is not None:
        return tables
    tables = [table for table in tables if table.name != "datasets"]
    if len(tables) <= 3 or sum(len(table.rows) + 6 for table in tables) <= _SCREENFUL:
        return tables
    # One table of each kind says the most: the time, a metric with the classes and one without.
    kinds: dict[tuple[str, bool], Table] = {}
    for table in tables:
        if metric := results.metrics.get(table.name):
            kinds.setdefault((metric.unit, metric.needs_classes), table)
    return list(kinds.values())


def datasets_table(results: ScoredRuns, summaries: Summaries, spec: TableSpec) -> Table:
    has_noise = any(
        one.data.n_noise for name, one in results.datasets.items() if name in spec.datasets
    )
    counted = ["Rows", "Features", "Classes", *["Noise rows"] * has_noise]
    rows, cases = [], cases_of(summaries, spec.datasets)
    for name in spec.datasets:
        swept = [k for dataset, k in cases if dataset == name]
        ks = Cell(", ".join(str(k or UNDEFINED) for k in results.reference_ks.get(name, swept)))
        if info := results.datasets.get(name):
            sizes = [*info.data.features.shape, info.data.n_classes]
            counts = [Cell(f"{n:,}", n) if n else GAP for n in sizes]
            counts += [Cell(f"{info.data.n_noise:,}", info.data.n_noise)] * has_noise
            source = info.data.source.replace(f", {name})", ")")  # A suite's set names itself.
            words = [Cell(info.preparation or "none"), Cell(source)]
        else:
            counts, words = [Cell("n/a", math.nan)] * len(counted), [Cell(), Cell("unavailable")]
        rows.append([Cell(name), *counts, ks, *words])
    columns = ["Data set", *counted, "k", "Preparation", "Source"]
    note = "Noise rows are clustered with the others, but the reference gives them no class."
    notes = [note] * has_noise
    if results.reference_ks.keys() & spec.datasets:
        notes.append("Of several references, the counts are the first one's; k is each one's.")
    return Table(spec.name, spec.title or "Data sets", columns, rows, notes)


def settings_table(results: ScoredRuns, summaries: Summaries) -> Table:
    """The settings that `select` chose."""
    cases = cases_of(summaries, results.dataset_names)
    swept, footnotes = is_swept(cases), Footnotes(results, results.tuned)
    rows = [
        case_cells(case, swept) + [_setting(results, case, entry) for entry in results.tuned]
        for case in cases
    ]
    keys = ["Data set", *["k"] * swept]
    notes = [_NONE_VALID] * any(cell.remark for row in rows for cell in row)
    columns = [*keys, *map(footnotes.label, results.tuned)]
    notes += footnotes.notes
    return Table("settings", "The settings chosen", columns, rows, notes, keys=len(keys))


def _setting(results: ScoredRuns, case: Case, entry: str) -> Cell:
    if case[0] not in results.datasets:
        return Cell("n/a")
    tuning, choice = results.tuned[entry], results.choices[*case, entry]
    return Cell(
        tuning.settings[choice.setting],
        remark="" if choice.is_valid else "none valid",
        timed=tuning.metric.varies_by_machine,
    )


def _usual_tables(results: ScoredRuns, summaries: Summaries) -> list[TableSpec]:
    """The data sets, and a table for each metric; for one data set, all the metrics in one."""
    datasets = results.dataset_names
    algorithms = results.algorithm_names + [group.name for group in results.best_of]
    metrics = results.measured_metrics or list(results.metrics)[:1]
    if len(cases_of(summaries, datasets)) == 1:
        contents = {"results": metrics}
    else:
        contents = {metric: [metric] for metric in metrics}
    return [TableSpec(name="datasets", kind="datasets", datasets=datasets)] + [
        TableSpec(name=name, datasets=datasets, algorithms=algorithms, metrics=shown)
        for name, shown in contents.items()
    ]
