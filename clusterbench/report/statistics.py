"""Significance tests and confidence intervals, as tables."""

import math
from dataclasses import replace

from clusterbench.analysis.paired import Comparison, compare, datasets_needed
from clusterbench.analysis.ranks import Ranking, rank
from clusterbench.analysis.scores import Scores, repeats, scores_of
from clusterbench.analysis.summary import ALPHA, Summaries, Summary, cases_of, is_swept, margin
from clusterbench.experiment.scored_runs import ScoredRuns
from clusterbench.messages import count, listed
from clusterbench.metrics import Metric
from clusterbench.report.notes import Footnotes, Remarks
from clusterbench.report.numbers import UNDEFINED, notation, write_p
from clusterbench.report.results_table import case_cells, gap
from clusterbench.report.table import GAP, Cell, Table, mark_best

_UNIT = "A data set counts once: seeds, draws, values of k and steps of a sweep add none."


def build_statistics(results: ScoredRuns, summaries: Summaries) -> list[Table]:
    """Those of the three tables for which there is something to compare."""
    datasets, algorithms = results.dataset_names, results.algorithm_names
    scores = {
        metric: scores_of(results, summaries, metric, datasets, algorithms)
        for metric in results.measured_metrics
        if results.metrics[metric].higher_is_better is not None
    }
    footnotes = Footnotes(results, algorithms)
    notes = summary_notes(results, list(scores)) + footnotes.notes
    tables = [
        _ranks_table(results, scores, footnotes, notes),
        _control_table(results, scores, footnotes, notes),
        _intervals_table(results, summaries, list(scores)),
    ]
    return [table for table in tables if table.rows]


def summary_notes(results: ScoredRuns, metrics: list[str]) -> list[str]:
    """For a comparison of all the algorithms over all the data sets."""
    same = [f"{name} with {original}" for name, original in repeats(results).items()]
    notes = [f"The same data, or one sweep, counts once: {listed(same)}."] * bool(same)
    remarks = Remarks(results, results.dataset_names, results.algorithm_names)
    return notes + remarks.of_summary(metrics)


def ranking_notes(ranking: Ranking, scores: Scores) -> list[str]:
    notes = []
    if ranking.has_too_few_datasets:
        notes.append(
            f"Too few data sets: with {len(ranking.datasets)}, Nemenyi's test cannot reach "
            f"{ALPHA} for {len(ranking.ranks)} algorithms, whatever the results."
        )
    return notes + unranked_notes(scores)


def unranked_notes(scores: Scores) -> list[str]:
    valued, complete = scores.losses.dropna(how="all").index.unique(), scores.losses.dropna().index
    left_out = [name for name in valued if name not in complete]
    return [f"Not ranked, as an algorithm has no value there: {listed(left_out)}."] * bool(left_out)


def _ranks_table(
    results: ScoredRuns, scores: dict[str, Scores], footnotes: Footnotes, notes: list[str]
) -> Table:
    algorithms = results.algorithm_names
    rankings = {metric: ranking for metric in scores if (ranking := rank(scores[metric]))}
    rows = [[Cell(footnotes.label(name))] for name in algorithms]
    footer = [[Cell("Data sets")], [Cell("Friedman p")], [Cell("Critical difference")]]
    own_notes = [
        f"Rank 1 is the best mean on a data set. {_UNIT}",
        "Friedman's p is from Iman and Davenport's F or, for two algorithms, from the sign test. "
        f"If it is at most {ALPHA}, two algorithms differ significantly when their ranks differ by "
        "the critical difference (Nemenyi) or more.",
    ]
    for metric, ranking in rankings.items():
        ranks = map(ranking.ranks.get, algorithms)
        cells = [Cell(f"{value:.2f}", value) if value else GAP for value in ranks]
        column = mark_best(cells, higher_is_better=False)
        column += [
            _whole(len(ranking.datasets)),
            Cell(write_p(ranking.p), ranking.p),
            Cell(f"{ranking.critical_difference:.2f}", ranking.critical_difference),
        ]
        column = _of_metric(results.metrics[metric], column)
        for row, cell in zip(rows + footer, column, strict=True):
            row.append(cell)
        own_notes += ranking_notes(ranking, scores[metric])
    return Table(
        "statistics-ranks",
        "Average ranks over the data sets",
        ["Algorithm", *(results.metrics[metric].title for metric in rankings)],
        rows if rankings else [],
        [*dict.fromkeys(own_notes), *notes],
        footer=footer,
    )


def _control_table(
    results: ScoredRuns, scores: dict[str, Scores], footnotes: Footnotes, notes: list[str]
) -> Table:
    control, rows = results.control, []
    relative = [results.metrics[metric].title for metric in scores if scores[metric].is_relative]
    own_notes = [
        f"Wins, ties, losses and verdicts are those of {control}, by the mean on each data set. "
        + _UNIT,
        "p is of Wilcoxon's two-sided signed-rank test"
        + f", on relative differences for {', '.join(relative)}" * bool(relative)
        + ". Holm's correction is over the comparisons of one metric.",
    ]
    for metric in scores:
        comparisons = compare(scores[metric], control)
        for one in comparisons:
            keys = [Cell(results.metrics[metric].title), Cell(footnotes.label(one.other))]
            findings = [
                *map(_whole, (one.wins, one.ties, one.losses)),
                *(Cell(write_p(p), p) for p in (one.p, one.adjusted_p)),
                Cell(verdict(one), bold=one.adjusted_p <= ALPHA),
            ]
            rows.append(keys + _of_metric(results.metrics[metric], findings))
        own_notes += too_few_notes(comparisons)
    return Table(
        "statistics-control",
        f"{footnotes.label(control)} against each other algorithm",
        ["Metric", "Against", "Wins", "Ties", "Losses", "p", "Holm p", "Verdict"],
        rows,
        [*dict.fromkeys(own_notes), *notes],
        keys=2,
        bold_means=f"a significant difference at {ALPHA}",
    )


def too_few_notes(comparisons: list[Comparison]) -> list[str]:
    if all(one.is_decidable for one in comparisons):
        return []
    return [
        f"Wilcoxon–Holm cannot reach {ALPHA} with so few data sets, whatever the results: "
        f"for {count(len(comparisons), 'comparison')} it takes "
        f"{datasets_needed(len(comparisons))} data sets that are not ties."
    ]


def verdict(one: Comparison) -> str:
    if one.adjusted_p <= ALPHA:
        return "better" if one.is_ahead else "worse"
    if one.ties and not (one.wins or one.losses):
        return "all tied"
    return "not significant" if one.is_decidable else "too few data sets"


def _intervals_table(results: ScoredRuns, summaries: Summaries, compared: list[str]) -> Table:
    cases, metrics = cases_of(summaries, results.dataset_names), results.measured_metrics
    repeated = {key[2] for key, one in summaries.items() if one.samples > 1}
    algorithms = [name for name in results.algorithm_names if name in repeated]
    footnotes, swept = Footnotes(results, algorithms), is_swept(cases)
    rows = [
        [*case_cells(case, swept), Cell(footnotes.label(name))]
        + [_interval(summaries[*case, name, metric], results.metrics[metric]) for metric in metrics]
        for case in cases
        for name in algorithms
        if any(summaries[*case, name, metric].samples > 1 for metric in metrics)
    ]
    note = (
        "Student's t intervals over the seeds or, for data drawn several times, over the draws. "
        "A single fit has none. With few runs they may pass a metric's bounds; times stop at 0."
    )
    remarks = Remarks(results, results.dataset_names, algorithms).of_summary(compared)
    keys = ["Data set", *["k"] * swept, "Algorithm"]
    return Table(
        "statistics-intervals",
        f"{1 - ALPHA:.0%} confidence intervals of the means",
        [*keys, *(results.metrics[metric].title for metric in metrics)],
        rows,
        [note, *remarks, *footnotes.notes],
        keys=len(keys),
    )


def _interval(one: Summary, metric: Metric) -> Cell:
    half = margin(one.error, one.samples)
    low, high = one.mean - half, one.mean + half
    if metric.unit:  # No time or memory is negative.
        low = max(low, 0.0)
    text = notation(one.mean, metric).pair(low, "to", high) if math.isfinite(low) else UNDEFINED
    details = {"low": low, "high": high, "samples": one.samples}
    timed = metric.varies_by_machine
    return Cell(text if one.runs else gap(one), one.mean, details=details, timed=timed)


def _of_metric(metric: Metric, cells: list[Cell]) -> list[Cell]:
    return [replace(cell, timed=metric.varies_by_machine) for cell in cells]


def _whole(number: int) -> Cell:
    return Cell(str(number), number)
