"""One algorithm's mean over another's."""

import math
from statistics import fmean

from clusterbench.analysis.summary import Case, Summaries


def ratio(summaries: Summaries, case: Case, algorithm: str, baseline: str, metric: str) -> float:
    """The ratio of the means; NaN unless the baseline's is positive and finite."""
    mean, divisor = (summaries[*case, name, metric].mean for name in (algorithm, baseline))
    return mean / divisor if 0 < divisor < math.inf else math.nan


def mean_ratio(
    summaries: Summaries, cases: list[Case], algorithm: str, baseline: str, metric: str
) -> tuple[float, int]:
    """The mean over the data sets that have a ratio, and their number.

    A data set counts once, however many k it has.
    """
    by_dataset: dict[str, list[float]] = {}
    for case in cases:
        if not math.isnan(value := ratio(summaries, case, algorithm, baseline, metric)):
            by_dataset.setdefault(case[0], []).append(value)
    return fmean(map(fmean, by_dataset.values())) if by_dataset else math.nan, len(by_dataset)
