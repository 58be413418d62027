"""What one figure of an experiment is drawn from."""

from dataclasses import dataclass

from clusterbench.analysis.summary import Case, Summaries, Summary
from clusterbench.experiment.config.plots import PlotSpec
from clusterbench.experiment.scored_runs import ScoredRuns
from clusterbench.report.notes import (
    failed_metric_notes,
    missing_runs_notes,
    noise_notes,
    reference_notes,
    timing_notes,
)


@dataclass(frozen=True)
class Plot:
    results: ScoredRuns
    summaries: Summaries
    spec: PlotSpec
    title: str
    cases: list[Case]
    """The data sets and values of k to show. Empty if there are too few results to draw."""

    def scores(self, case: Case, metric: str) -> dict[str, Summary]:
        return {name: self.summaries[*case, name, metric] for name in self.spec.algorithms}

    def caveats(self) -> list[str]:
        shown = self.results, self.spec.datasets, self.spec.algorithms
        metrics = ["cost", "time"] if self.spec.kind == "cost-time" else [self.spec.metric]
        timing = timing_notes(*shown) if "time" in metrics else []
        references = reference_notes(self.results, self.spec.datasets, metrics)
        missing = missing_runs_notes(*shown) + failed_metric_notes(*shown, metrics)
        return timing + references + noise_notes(*shown, metrics) + missing
