"""The table of the settings that `select` chose."""

from clusterbench.analysis.summary import Case, Summaries, cases_of, is_swept
from clusterbench.experiment.scored_runs import ScoredRuns
from clusterbench.report.notes import Footnotes
from clusterbench.report.results_table import case_cells
from clusterbench.report.table import Cell, Table

_NONE_VALID = (
    "None valid: every setting failed or had no value of the metric in some run. The first of "
    "those with the most successful runs stands in, and ranks last by any metric that it lacks."
)


def settings_table(results: ScoredRuns, summaries: Summaries) -> Table:
    cases = cases_of(summaries, results.dataset_names)
    swept, footnotes = is_swept(cases), Footnotes(results, results.tuned)
    rows = [
        case_cells(case, swept) + [_setting(results, case, entry) for entry in results.tuned]
        for case in cases
    ]
    keys = ["Data set", *["k"] * swept]
    notes = [_NONE_VALID] * any(cell.remark for row in rows for cell in row)
    columns = [*keys, *map(footnotes.label, results.tuned)]
    return Table(
        "settings", "The settings chosen", columns, rows, notes + footnotes.notes, keys=len(keys)
    )


def _setting(results: ScoredRuns, case: Case, entry: str) -> Cell:
    if case[0] not in results.datasets:
        return Cell("n/a")
    tuning, choice = results.tuned[entry], results.choices[*case, entry]
    return Cell(
        tuning.settings[choice.setting],
        remark="" if choice.is_valid else "none valid",
        timed=tuning.metric.varies_by_machine,
    )
