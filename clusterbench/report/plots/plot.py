"""What one figure of an experiment is drawn from."""

from dataclasses import dataclass
from functools import cached_property

from clusterbench.analysis.summary import Case, Summaries, Summary, is_swept
from clusterbench.experiment.config.plots import PlotSpec
from clusterbench.experiment.config.style import INCHES
from clusterbench.experiment.scored_runs import ScoredRuns
from clusterbench.messages import listed
from clusterbench.metrics import Metric
from clusterbench.report.notes import Footnotes, Remarks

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

    @cached_property
    def footnotes(self) -> Footnotes:
        return Footnotes(self.results, self.spec.algorithms)

    def scores(self, case: Case, metric: str) -> dict[str, Summary]:
        return {name: self.summaries[*case, name, metric] for name in self.spec.algorithms}

    def caveats(self) -> list[str]:
        metrics = self.spec.metric
        remarks = Remarks(self.results, self.spec.datasets, self.spec.algorithms)
        notes = remarks.timing(metrics) + remarks.references(metrics) + remarks.noise(metrics)
        notes += remarks.missing_runs() + remarks.failed_metrics(metrics)
        for metric in metrics:  # Precomputed labels, for one, have no time.
            scores = [pair for case in self.cases for pair in self.scores(case, metric).items()]
            valued = {name for name, one in scores if one.runs}
            if empty := [name for name in self.spec.algorithms if name not in valued]:
                title = self.results.metrics[metric].title
                notes.append(f"{title} has no value for {listed(empty)}.")
        return notes
