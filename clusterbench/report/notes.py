"""The remarks that must go with a result wherever it is shown."""

import itertools
from collections.abc import Iterable, Iterator, Sequence

import pandas as pd

from clusterbench.analysis.references import takes_best
from clusterbench.experiment.scored_runs import OK, ScoredRuns, metric_failed
from clusterbench.messages import count, listed
from clusterbench.metrics import Metric

_SYMBOLS = "†‡§¶"
_LETTERS = "ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻ"
_NOISE_ROWS = {
    "group": "form one more cluster, as in scikit-learn",
    "singletons": "are a cluster each",
    "nearest": "join the cluster with the nearest mean",
    "wrong": "count as wrong",
    "as given": "have the label −1",
}


class Footnotes:
    """Marks the algorithms that have a note, and gives those notes."""

    def __init__(self, results: ScoredRuns, algorithms: Iterable[str]) -> None:
        noted = [name for name in with_members(results, algorithms) if name in results.notes]
        marks = _SYMBOLS if len(noted) <= len(_SYMBOLS) else _raised_letters()
        self._marks = dict(zip(noted, marks, strict=False))
        self.notes = [f"{self._marks[name]}{name}: {results.notes[name]}" for name in noted]

    def label(self, algorithm: str) -> str:
        return algorithm + self._marks.get(algorithm, "")


def _raised_letters() -> Iterator[str]:
    """a to z, then aa, ab and so on. Raised digits would read as powers after a name like k=2."""
    for length in itertools.count(1):
        yield from map("".join, itertools.product(_LETTERS, repeat=length))


def with_members(results: ScoredRuns, algorithms: Iterable[str]) -> list[str]:
    """These algorithms, with each `BestOf` replaced by its members."""
    members = {group.name: group.algorithms for group in results.best_of}
    return list(dict.fromkeys(one for name in algorithms for one in members.get(name, [name])))


def best_of_notes(
    results: ScoredRuns, algorithms: Sequence[str], metrics: Sequence[str]
) -> list[str]:
    notes = []
    labelled = [
        results.metrics[name].title for name in metrics if results.metrics[name].needs_classes
    ]
    for group in results.best_of:
        if group.name not in algorithms:
            continue
        note = (
            f"{group.name}: the best mean of {', '.join(group.algorithms)}, "
            "picked after the fact for each data set and metric"
        )
        if labelled:
            note += f", with the true labels for {', '.join(labelled)}"
        note += ". The cell names the winner; +2 means that two more tie with it."
        notes.append(note + " Its time is that of running them all." * ("time" in metrics))
    return notes


def reference_notes(
    results: ScoredRuns, datasets: Sequence[str], metrics: Sequence[str]
) -> list[str]:
    """How these metrics are given for the data sets that have several references."""
    several = [name for name in datasets if name in results.reference_ks]
    shown = [results.metrics[name] for name in metrics]
    best = ", ".join(one.title for one in shown if takes_best(one))
    others = ", ".join(one.title for one in shown if not takes_best(one))
    rules = []
    if best and several:
        rules.append(f"For {best}, the best score over them counts, each at its own k.")
    if others and any(len(results.reference_ks[name]) > 1 for name in several):
        rules.append(f"For {others}, the fit at the first one's k counts.")
    return [f"Data with several references: {listed(several)}. {' '.join(rules)}"] if rules else []


def noise_notes(
    results: ScoredRuns, datasets: Sequence[str], algorithms: Sequence[str], metrics: Sequence[str]
) -> list[str]:
    """How these scores read the algorithms' noise and the reference's, where there is any."""
    runs = runs_of(results, datasets, algorithms)
    scores = [results.metrics[name] for name in metrics if runs[name].notna().any()]
    notes = []
    noisy = runs.loc[runs["noise_rows"].fillna(0) > 0, "algorithm"].unique().tolist()
    if noisy and (readings := _noise_readings(scores, results.noise_rule)):
        notes.append(f"{listed(noisy)} labelled some rows as noise. {' '.join(readings)}")
    left_out = [
        f"{name} ({info.data.n_noise:,} of {len(info.data.features):,} rows)"
        for name, info in results.datasets.items()
        if name in datasets and info.data.n_noise
    ]
    if left_out and any(one.needs_classes and one.noise for one in scores):
        notes.append(
            f"Reference noise is left out of the scores against the classes: {listed(left_out)}."
        )
    return notes


def _noise_readings(metrics: Sequence[Metric], rule: str) -> list[str]:
    """A sentence for each way in which these metrics read the rows labelled as noise."""
    titles: dict[str, list[str]] = {}
    for metric in metrics:
        if metric.noise == "by rule":
            titles.setdefault(f"{_NOISE_ROWS[rule]} (noise: {rule})", []).append(metric.title)
        elif metric.noise:
            titles.setdefault(_NOISE_ROWS[metric.noise], []).append(metric.title)
    return [f"For {', '.join(names)}, those rows {reading}." for reading, names in titles.items()]


def timings(results: ScoredRuns, datasets: Sequence[str], algorithms: Sequence[str]) -> list[str]:
    """The distinct ways in which these results were timed."""
    runs = runs_of(results, datasets, algorithms)
    return runs.loc[runs["timing"] != "", "timing"].unique().tolist()


def timing_notes(
    results: ScoredRuns, datasets: Sequence[str], algorithms: Sequence[str]
) -> list[str]:
    ways = timings(results, datasets, algorithms)
    whole = [name for name in with_members(results, algorithms) if name in results.timed_whole]
    notes = [f"The time of {listed(whole)} includes starting a program."] * bool(whole)
    if len(ways) > 1:
        return [
            *notes,
            f"Warning: these times were measured in unlike ways ({'; '.join(ways)}), so they "
            "cannot be compared. Run again with --fresh to time them alike.",
        ]
    return [f"Time is that of one warm fit ({way})." for way in ways] + notes


def missing_runs_notes(
    results: ScoredRuns, datasets: Sequence[str], algorithms: Sequence[str]
) -> list[str]:
    """For what shows no cell of its own in which to mark a failure."""
    runs = runs_of(results, datasets, algorithms)
    succeeded = (runs["status"] == OK).groupby([runs["dataset"], runs["algorithm"]], sort=False)
    lacking = [
        f"{algorithm} on {dataset} ({done}/{planned})"
        for (dataset, algorithm), done, planned in succeeded.agg(["sum", "size"]).itertuples()
        if done < planned and dataset in results.datasets
    ]
    notes = [f"Only the runs that succeeded count: {listed(lacking)}."] if lacking else []
    if unavailable := [name for name in datasets if name not in results.datasets]:
        notes.append(f"Unavailable: {listed(unavailable)}.")
    return notes


def failed_metric_notes(
    results: ScoredRuns, datasets: Sequence[str], algorithms: Sequence[str], metrics: Sequence[str]
) -> list[str]:
    messages = runs_of(results, datasets, algorithms)["message"].tolist()
    return [
        f"{name} failed in {count(failed, 'run')}; runs.csv has the messages."
        for name in metrics
        if (failed := sum(metric_failed(name) in message for message in messages if message))
    ]


def runs_of(
    results: ScoredRuns, datasets: Sequence[str], algorithms: Sequence[str]
) -> pd.DataFrame:
    runs, members = results.runs, with_members(results, algorithms)
    return runs[runs["dataset"].isin(datasets) & runs["algorithm"].isin(members)]
