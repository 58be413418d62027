"""The remarks that must go with a result wherever it is shown."""

import itertools
from collections.abc import Iterable, Iterator, Sequence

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
        noted = [name for name in _with_members(results, algorithms) if name in results.notes]
        marks = _SYMBOLS if len(noted) <= len(_SYMBOLS) else _raised_letters()
        self._marks = dict(zip(noted, marks, strict=False))
        self.notes = [f"{self._marks[name]}{name}: {results.notes[name]}" for name in noted]

    def label(self, algorithm: str) -> str:
        return algorithm + self._marks.get(algorithm, "")


def _raised_letters() -> Iterator[str]:
    """a to z, then aa, ab and so on. Raised digits would read as powers after a name like k=2."""
    for length in itertools.count(1):
        yield from map("".join, itertools.product(_LETTERS, repeat=length))


def _with_members(results: ScoredRuns, algorithms: Iterable[str]) -> list[str]:
    """These algorithms, with each `BestOf` replaced by its members."""
    members = {group.name: group.algorithms for group in results.best_of}
    return list(dict.fromkeys(one for name in algorithms for one in members.get(name, [name])))


class Remarks:
    """On the results of some algorithms on some data sets. Each method gives a list of notes."""

    def __init__(
        self, results: ScoredRuns, datasets: Sequence[str], algorithms: Sequence[str]
    ) -> None:
        self.results, self.datasets, self.algorithms = results, datasets, algorithms
        self.members, runs = _with_members(results, algorithms), results.runs
        self.runs = runs[runs["dataset"].isin(datasets) & runs["algorithm"].isin(self.members)]
        self.timings = self.runs.loc[self.runs["timing"] != "", "timing"].unique().tolist()
        """The distinct ways in which these runs were timed."""

    def best_of(self, metrics: Sequence[str]) -> list[str]:
        shown = [self.results.metrics[name] for name in metrics]
        rule = "picked after the fact for each data set and metric"
        if labelled := [one.title for one in shown if one.needs_classes]:
            rule += f", with the true labels for {', '.join(labelled)}"
        rule += ". The cell names the winner; +2 means that two more tie with it."
        rule += " Its time is that of running them all." * ("time" in metrics)
        return [
            f"{group.name}: the best mean of {', '.join(group.algorithms)}, {rule}"
            for group in self.results.best_of
            if group.name in self.algorithms
        ]

    def references(self, metrics: Sequence[str]) -> list[str]:
        """How these metrics are given for the data sets that have several references."""
        ks = self.results.reference_ks
        several = [name for name in self.datasets if name in ks]
        shown = [self.results.metrics[name] for name in metrics]
        best = ", ".join(one.title for one in shown if takes_best(one))
        others = ", ".join(one.title for one in shown if not takes_best(one))
        rules = ""
        if best and several:
            rules += f" For {best}, the best score over them counts, each at its own k."
        if others and any(len(ks[name]) > 1 for name in several):
            rules += f" For {others}, the fit at the first one's k counts."
        return [f"Data with several references: {listed(several)}.{rules}"] if rules else []

    def noise(self, metrics: Sequence[str]) -> list[str]:
        """How these scores read the algorithms' noise and the reference's, where there is any."""
        results, runs, notes = self.results, self.runs, []
        scores = [results.metrics[name] for name in metrics if runs[name].notna().any()]
        noisy = runs.loc[runs["noise_rows"].fillna(0) > 0, "algorithm"].unique().tolist()
        if noisy and (readings := _noise_readings(scores, results.noise_rule)):
            notes.append(f"{listed(noisy)} labelled some rows as noise. {' '.join(readings)}")
        left_out = [
            f"{name} ({info.data.n_noise:,} of {len(info.data.features):,} rows)"
            for name, info in results.datasets.items()
            if name in self.datasets and info.data.n_noise
        ]
        if left_out and any(one.needs_classes and one.noise for one in scores):
            where = listed(left_out)
            notes.append(f"Reference noise is left out of the scores against the classes: {where}.")
        return notes

    def timing(self, metrics: Sequence[str]) -> list[str]:
        if "time" not in metrics:
            return []
        whole = [name for name in self.members if name in self.results.timed_whole]
        notes = [f"The time of {listed(whole)} includes starting a program."] * bool(whole)
        if len(self.timings) > 1:
            return [
                *notes,
                f"Warning: these times were measured in unlike ways ({'; '.join(self.timings)}), "
                "so they cannot be compared. Run again with --fresh to time them alike.",
            ]
        return [f"Time is that of one warm fit ({way})." for way in self.timings] + notes

    def missing_runs(self) -> list[str]:
        """For what shows no cell of its own in which to mark a failure."""
        runs, available = self.runs, self.results.datasets
        succeeded = (runs["status"] == OK).groupby([runs["dataset"], runs["algorithm"]], sort=False)
        lacking = [
            f"{algorithm} on {dataset} ({done}/{planned})"
            for (dataset, algorithm), done, planned in succeeded.agg(["sum", "size"]).itertuples()
            if done < planned and dataset in available
        ]
        notes = [f"Only the runs that succeeded count: {listed(lacking)}."] if lacking else []
        if unavailable := [name for name in self.datasets if name not in available]:
            notes.append(f"Unavailable: {listed(unavailable)}.")
        return notes

    def failed_metrics(self, metrics: Iterable[str]) -> list[str]:
        messages = list(filter(None, self.runs["message"]))
        return [
            f"{name} failed in {count(failed, 'run')}; runs.csv has the messages."
            for name in metrics
            if (failed := sum(metric_failed(name) in message for message in messages))
        ]

    def of_summary(self, metrics: Sequence[str]) -> list[str]:
        """What a summary of these metrics over the data sets must not hide."""
        failures = self.missing_runs() + self.failed_metrics(self.results.metrics)
        return failures + self.references(metrics) + self.noise(metrics) + self.timing(metrics)


def _noise_readings(metrics: Sequence[Metric], rule: str) -> list[str]:
    """A sentence for each way in which these metrics read the rows labelled as noise."""
    titles: dict[str, list[str]] = {}
    for metric in metrics:
        if metric.noise == "by rule":
            titles.setdefault(f"{_NOISE_ROWS[rule]} (noise: {rule})", []).append(metric.title)
        elif metric.noise:
            titles.setdefault(_NOISE_ROWS[metric.noise], []).append(metric.title)
    return [f"For {', '.join(names)}, those rows {reading}." for reading, names in titles.items()]
