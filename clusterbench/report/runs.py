"""runs.csv: one row a run."""

from clusterbench.experiment.scored_runs import IDENTITY, TUNING_COLUMNS, ScoredRuns
from clusterbench.report.formats.csv import Grid

RUNS_FILE = "runs.csv"


def runs_grid(results: ScoredRuns) -> Grid:
    metrics = [*results.metrics, *(one.metric.name for one in results.tuned.values())]
    tuning = TUNING_COLUMNS if results.tuned else []
    columns = [*IDENTITY, "status", *dict.fromkeys(metrics), "clusters", *tuning, "message"]
    runs = results.all_runs[columns].astype(dict.fromkeys(tuning, str))
    return [columns, *runs.astype(object).where(runs.notna(), "").to_numpy().tolist()]
