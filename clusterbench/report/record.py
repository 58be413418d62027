"""What went wrong in an experiment, and what it was made from."""

from clusterbench.experiment.scored_runs import OK, ScoredRuns
from clusterbench.report.notes import Remarks
from clusterbench.report.table import Cell, Table

_MOST_MESSAGES = 3
_LONGEST_MESSAGE = 600


def failures_table(results: ScoredRuns) -> Table | None:
    failed = results.failed_runs.replace({"status": {OK: "no score"}})
    if failed.empty:
        return None
    # Unavailable data is the same failure for every algorithm.
    algorithm = failed["algorithm"].where(failed["status"] != "unavailable", "all")
    keys = ["dataset", "algorithm", "status"]
    groups = failed.assign(algorithm=algorithm).groupby([*keys, "message"], sort=False)
    counts = groups.size().reset_index(name="runs")
    shown = counts.groupby(keys).head(_MOST_MESSAGES)
    rows = [
        [Cell(dataset), Cell(name), Cell(status), Cell(f"{runs:,}", runs), Cell(_cut(message))]
        for dataset, name, status, message, runs in shown.itertuples(index=False)
    ]
    notes = []
    if unlisted := len(failed) - shown["runs"].sum():
        notes.append(f"{unlisted:,} more of their runs failed with other messages: see runs.csv.")
    columns = ["Data set", "Algorithm", "Status", "Runs", "Message"]
    return Table("failures", "Runs that gave no result", columns, rows, notes, keys=2)


def provenance_table(results: ScoredRuns) -> Table:
    facts = list(results.provenance.items())
    ways = Remarks(results, results.dataset_names, results.algorithm_names).timings
    facts += [("Timing", way) for way in ways]
    for name, info in results.datasets.items():
        parts = [info.data.source, info.preparation, f"SHA-256 as clustered {info.digest}"]
        facts.append((f"Data set {name}", "; ".join(filter(None, parts))))
    rows = [[Cell(heading), Cell(text)] for heading, text in facts]
    return Table("provenance", "How these results were made", ["Item", "Value"], rows)


def _cut(message: str) -> str:
    return message if len(message) <= _LONGEST_MESSAGE else message[:_LONGEST_MESSAGE] + "…"
