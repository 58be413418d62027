"""What one figure of an experiment is drawn from."""

from dataclasses import dataclass

from clusterbench.analysis.summary import Case, Summaries, Summary, is_swept
from clusterbench.experiment.config.plots import PlotSpec
from clusterbench.experiment.config.style import INCHES
from clusterbench.experiment.scored_runs import ScoredRuns
from clusterbench.messages import listed
from clusterbench.metrics import Metric
from clusterbench.report.notes import (
    failed_metric_notes,
    missing_runs_notes,
    noise_notes,
    reference_notes,
    timing_notes,
)

NARROW, WIDE = INCHES["column"], 5.5
"""The usual widths, in inches. The wide one stays legible when shrunk to a page of LNCS."""


@dataclass(frozen=True)
class Plot:
    results: ScoredRuns
    summaries: Summaries
    spec: PlotSpec
    """With its metrics filled in."""
    title: str
    cases: list[Case]
    """The data sets and values of k to show. Empty if there are too few results to draw."""

    @property
    def metric(self) -> Metric:
        return self.results.metrics[self.spec.metric[0]]

    @property
    def width(self) -> float | None:
        """In inches, if the config gives one."""
        return self.spec.width or self.results.style.width

    @property
    def case_names(self) -> list[str]:
        swept = is_swept(self.cases)
        return [f"{name}, k = {k}" if swept and k else name for name, k in self.cases]

    def scores(self, case: Case, metric: str) -> dict[str, Summary]:
        return {name: self.summaries[*case, name, metric] for name in self.spec.algorithms}

    def caveats(self) -> list[str]:
        metrics = self.spec.metric
        shown = self.results, self.spec.datasets, self.spec.algorithms
        timing = timing_notes(*shown) if "time" in metrics else []
        references = reference_notes(self.results, self.spec.datasets, metrics)
        missing = missing_runs_notes(*shown) + failed_metric_notes(*shown, metrics)
        missing += filter(None, map(self._without_values, metrics))
        return timing + references + noise_notes(*shown, metrics) + missing

    def _without_values(self, metric: str) -> str:
        """Precomputed labels, for one, have no time."""
        names = [
            name
            for name in self.spec.algorithms
            if not any(self.summaries[*case, name, metric].runs for case in self.cases)
        ]
        title = self.results.metrics[metric].title
        return f"{title} has no value for {listed(names)}." if names else ""
