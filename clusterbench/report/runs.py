"""runs.csv: one row a run."""

from clusterbench.experiment.scored_runs import IDENTITY, TUNING_COLUMNS, ScoredRuns
from clusterbench.report.formats.csv import Grid, grid_to_csv

RUNS_FILE = "runs.csv"


def runs_grid(results: ScoredRuns) -> Grid:
    metrics = dict.fromkeys(
        [*results.metrics, *(one.metric.name for one in results.tuned.values())]
    )
    tuning = TUNING_COLUMNS if results.tuned else []
    runs = results.all_runs[[*IDENTITY, "status", *metrics, "clusters", *tuning, "message"]]
    runs = runs.astype(dict.fromkeys(tuning, str))
    return [list(runs.columns), *runs.astype(object).where(runs.notna(), "").to_numpy().tolist()]


def runs_csv(results: ScoredRuns) -> str:
    return grid_to_csv(runs_grid(results))
