"""runs.csv: one row a run."""

from clusterbench.experiment.scored_runs import IDENTITY, ScoredRuns
from clusterbench.report.formats.csv import Grid, grid_to_csv

RUNS_FILE = "runs.csv"


def runs_grid(results: ScoredRuns) -> Grid:
    runs = results.runs[[*IDENTITY, "status", *results.metrics, "clusters", "message"]]
    return [list(runs.columns), *runs.astype(object).where(runs.notna(), "").to_numpy().tolist()]


def runs_csv(results: ScoredRuns) -> str:
    return grid_to_csv(runs_grid(results))
