"""The table that opens the report: the algorithms, best first, over all the data sets."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

from clusterbench.analysis.paired import compare
from clusterbench.analysis.ranks import Ranking, rank
from clusterbench.analysis.standings import Standings, standings
from clusterbench.analysis.summary import ALPHA, Summaries, is_swept
from clusterbench.experiment.config.plots import PlotSpec
from clusterbench.experiment.scored_runs import ScoredRuns
from clusterbench.messages import count, listed
from clusterbench.metrics import Metric
from clusterbench.report.notes import Footnotes
from clusterbench.report.numbers import notation, write_p, write_ratio
from clusterbench.report.statistics import (
    ranking_notes,
    summary_notes,
    too_few_notes,
    unranked_notes,
    verdict,
)
from clusterbench.report.table import GAP, Cell, Table


class Leaderboard(NamedTuple):
    table: Table
    diagram: PlotSpec | None
    """The critical-difference diagram that goes with it."""


class _Column(NamedTuple):
    title: str
    cells: Mapping[str, Cell]
    """By algorithm."""
    notes: list[str]
    timed: bool = False


def leaderboard_name(taken: Iterable[str]) -> str:
    """A user's table may have our name, but none may start with `statistics-`."""
    return "statistics-" * ("leaderboard" in map(str.casefold, taken)) + "leaderboard"


def build_leaderboard(results: ScoredRuns, summaries: Summaries, name: str) -> Leaderboard | None:
    """By the first metric of quality on which algorithms can be compared, or else by time."""
    metrics = [one for one in results.metrics.values() if one.higher_is_better is not None]
    metrics.sort(key=lambda one: one.varies_by_machine)
    candidates = (found for one in metrics if (found := standings(results, summaries, one)))
    if not (main := next(candidates, None)):
        return None
    metric, ranking = main.metric, rank(main.scores)
    shown, columns = [metric.name], [_mean_column(main)]
    if ranking:
        columns += [_rank_column(main, ranking), _wins_column(main)]
        columns += _control_columns(main, results.control)
    # Cost favours k-means, so what agrees with the classes is shown too, and the other way round.
    others = (one for one in candidates if one.metric.needs_classes != metric.needs_classes)
    other = next((one for one in others if one.metric.from_labels), None)
    if other and ranking and (other_ranking := rank(other.scores)):
        shown.append(other.metric.name)
        columns.append(_other_rank_column(other, other_ranking))
    if "time" in results.measured_metrics and metric.name != "time":
        shown.append("time")
        columns.append(_time_column(main, results.metrics["time"], summaries))

    footnotes = Footnotes(results, results.algorithm_names)
    unranked = [one for one in results.algorithm_names if one not in main.ranks]
    timed = metric.varies_by_machine  # Then so is the order of the rows.
    rows = [
        [Cell(footnotes.label(one), timed=timed)]
        + [replace(column.cells.get(one, GAP), timed=timed or column.timed) for column in columns]
        for one in [*main.ranks.index, *unranked]
    ]
    notes = [note for column in columns for note in column.notes]
    if not ranking:
        notes += _one_dataset_notes(main)
    notes += [f"No value of {metric.title} on any data set: {listed(unranked)}."] * bool(unranked)
    notes += summary_notes(results, shown) + footnotes.notes
    where = count(len(ranking.datasets), "data set") if ranking else "one data set"
    titles = ["Algorithm", *(column.title for column in columns)]
    table = Table(name, f"The algorithms, ranked by {metric.title} on {where}", titles, rows, notes)
    return Leaderboard(table, _diagram(results, metric) if ranking else None)


def with_diagram(results: ScoredRuns, board: Leaderboard | None) -> ScoredRuns:
    """Add the diagram to a config's own plots. The usual ones have it, and `[]` asks for none."""
    if results.plots and board and board.diagram and board.diagram not in results.plots:
        return replace(results, plots=[*results.plots, board.diagram])
    return results


def _diagram(results: ScoredRuns, metric: Metric) -> PlotSpec | None:
    """The config's own, if it has one of the same ranks."""
    ours = PlotSpec(
        name=f"critical-difference-{metric.name}",
        kind="critical-difference",
        metric=[metric.name],
        datasets=results.dataset_names,
        algorithms=results.algorithm_names,
    )

    def content(plot: PlotSpec) -> tuple[object, ...]:
        return plot.kind, plot.metric, set(plot.datasets), set(plot.algorithms)

    plots = results.plots or []
    is_free = all(plot.name.casefold() != ours.name.casefold() for plot in plots)
    return next((one for one in plots if content(one) == content(ours)), ours if is_free else None)


def _mean_column(main: Standings) -> _Column:
    metric, means = main.metric, main.means.to_dict()
    better = f"{'Higher' if metric.higher_is_better else 'Lower'} is better."
    if main.are_ratios:
        note = f"{metric.title} / best: the geometric mean of the ratios to the best on each set."
        cells = _cells(means, write_ratio, metric.best)
        return _Column(f"{metric.title} / best", cells, [f"{note} {better}"])
    notes = [f"Mean {metric.title}: {better.lower()}"] * (not metric.higher_is_better)
    return _Column(f"Mean {metric.title}", _metric_cells(means, metric), notes)


def _rank_column(main: Standings, ranking: Ranking) -> _Column:
    first, *others = main.ranks.index
    note = f"Rank: the average, where 1 is the best. Friedman p: {write_p(ranking.p)}"
    if ranking.p > ALPHA:
        note += ", so no difference in rank is significant."
    else:
        close = next((group[1:] for group in ranking.cliques() if group[0] == first), [])
        note += (
            f". Ranks differ significantly from {ranking.critical_difference:.2f} apart (Nemenyi)"
        )
        if len(close) == len(others):
            note += ", and none do."
        elif close:
            note += f", so {first} cannot be told apart from {listed(close)} by rank."
        else:
            note += f", so {first} is ahead of every other."
    cells = _cells(ranking.ranks, "{:.2f}".format, min)
    return _Column("Rank", cells, [note, *ranking_notes(ranking, main.scores)])


def _other_rank_column(other: Standings, ranking: Ranking) -> _Column:
    title = f"Rank by {other.metric.title}"
    notes = [f"{title} is over {count(len(ranking.datasets), 'data set')}."]
    return _Column(title, _cells(ranking.ranks, "{:.2f}".format, min), notes)


def _wins_column(main: Standings) -> _Column:
    note = "Wins: the data sets on which its unrounded mean is the best, alone or tied."
    return _Column("Wins", _cells(main.wins.to_dict(), str, max), [note])


def _control_columns(main: Standings, control: str) -> list[_Column]:
    """The verdicts of `statistics-control`, each from the other algorithm's side."""
    comparisons = compare(main.scores, control)
    cells = {control: Cell("control")}
    for one in comparisons:
        cells[one.other] = Cell(verdict(one._replace(is_ahead=not one.is_ahead)))
    note = (
        f"Against {control}: “better” and “worse” are significant at {ALPHA} by Wilcoxon's test "
        "with Holm's correction, over the data sets on which both have a value. "
        "It can find a difference that ranks do not; “not significant” does not mean equal."
    )
    column = _Column(f"Against {control}", cells, [note, *too_few_notes(comparisons)])
    return [column] if comparisons else []


def _time_column(main: Standings, time: Metric, summaries: Summaries) -> _Column:
    """A total, since a sum over fewer data sets would flatter, is of all of them or of none."""
    totals = {
        name: sum(summaries[*case, name, "time"].mean for case in main.cases)
        for name in main.ranks.index
    }
    each = "data set and k" if is_swept(main.cases) else "data set"
    notes = [f"Time: the total of one fit on each {each}."] * (len(main.cases) > 1)
    if untimed := [name for name, total in totals.items() if math.isnan(total)]:
        notes.append(f"No time is known for {listed(untimed)}.")
    return _Column("Time", _metric_cells(totals, time), notes, timed=True)


def _one_dataset_notes(main: Standings) -> list[str]:
    notes = ["One data set gives no test of significance: the order may not hold on other data."]
    if len(main.cases) > 1:
        notes.append("The comparisons at each k, step of a sweep or preparation are averaged.")
    return notes + unranked_notes(main.scores)


def _metric_cells(values: Mapping[str, float], metric: Metric) -> dict[str, Cell]:
    beside = values.values()
    return _cells(values, lambda one: notation(one, metric, beside).write(one), metric.best)


def _cells(values: Mapping[str, float], write: Callable, best_of: Callable) -> dict[str, Cell]:
    """Values that are printed as the best one is are bold with it."""
    best = best_of(values.values())
    bold = {write(value) for value in values.values() if value == best}
    return {name: Cell(write(one), one, write(one) in bold) for name, one in values.items()}
