"""The profiles as tables: for the terminal, the report and a workbook's second sheet."""

import math
from itertools import islice

import numpy as np
import pandas as pd

from clusterbench.metrics import METRICS, Clustering
from clusterbench.metrics.clustering import NOISE
from clusterbench.report.numbers import notation
from clusterbench.report.table import Cell, Table
from clusterbench.segments.descriptions import (
    clip,
    describe,
    excerpt,
    heading,
    legend,
    most_telling,
    title,
)
from clusterbench.segments.measures import Measure, are_years, percent
from clusterbench.segments.profile import Profile
from clusterbench.tableio.formats.workbook import Share

_MOST_LINES, _MOST_CELLS = 60, 1_500
_FEW_CLUSTERS, _MOST_ACROSS = 12, 8
_MOST_TEXTS = 3
_MOST_IN_A_SHEET, _MOST_IN_A_TERMINAL = 2_000, 100


def terminal_tables(profile: Profile) -> list[Table]:
    profile = profile.largest(_MOST_IN_A_TERMINAL)
    return [sizes_table(profile), *measure_tables(profile), *_all_typical_rows(profile)]


def sizes_table(profile: Profile, with_descriptions: bool = True) -> Table:
    columns, notes = ["Cluster", "Rows", "Share"], []
    rows = []
    for group in profile.shown:
        size, share = int(profile.groups.sizes[group]), profile.shares[group]
        number = Cell(profile.names[group], group)
        rows.append([number, Cell(f"{size:,}", size), Cell(percent(share, 1), share)])
    if classes := profile.label_measures:
        name, is_share = heading(classes[0].column), len(classes) == 1
        # Without spaces, the heading stays on one line in a terminal.
        columns.append(title(classes[0]).replace(" = ", "=", 1) if is_share else f"Main {name}")
        for group, row in zip(profile.shown, rows, strict=True):
            main = main_class(profile, group)
            share = _cell(main, main.by_group[group])
            row.append(share if is_share else Cell(clip(main.value_text), remark=share.text))
        overall = f" Of all rows, {percent(classes[0].overall)} have {title(classes[0])}."
        notes += [
            f"The label, {name}, was not clustered on.{overall * is_share}",
            _agreement(profile),
        ]
    if with_descriptions:
        columns.append("Description")
        for row, description in zip(rows, describe(profile), strict=True):
            row.append(Cell(description))
        notes = legend(profile) + notes
    return Table("sizes", "Clusters", columns, rows, notes)


def main_class(profile: Profile, group: int) -> Measure:
    return max(profile.label_measures, key=lambda one: one.by_group[group])


def _agreement(profile: Profile) -> str:
    classes, names = pd.factorize(profile.rows[profile.label], use_na_sentinel=False)
    labels = np.where(profile.groups.codes == profile.k, NOISE, profile.groups.codes)
    clustering, scores = Clustering(np.zeros((len(labels), 1)), labels, classes), []
    for metric in METRICS["accuracy"], METRICS["ari"], METRICS["nmi"]:
        value = metric.compute(clustering)
        scores.append(f"{metric.title} {notation(value, metric).write(value)}")
    return f"Agreement with the classes ({len(names):,}), at best 1: {', '.join(scores)}."


def measure_tables(profile: Profile) -> list[Table]:
    """Of the columns that were clustered on, and of the others. Either may be missing."""
    return [
        _measure_table(profile, measures, name, caption)
        for measures, name, caption in [
            (profile.readable, "clustered", "Columns that were clustered on"),
            (profile.others, "others", "Columns that were not clustered on"),
        ]
        if measures
    ]


def _measure_table(profile: Profile, measures: list[Measure], name: str, caption: str) -> Table:
    """Clusters run across the page, unless they are many."""
    groups = [*(profile.names[group] for group in profile.shown), "All"]
    room = max(_MOST_ACROSS, min(_MOST_LINES, _MOST_CELLS // len(groups)))
    shown = profile.to_show(measures, room)
    notes = ["Numbers are medians, in the table's own units."] * any(not m.is_share for m in shown)
    if any(one.is_share for one in shown):
        notes = [" ".join([*notes, "Percentages are shares of a cluster's rows."])]
    n_shown, n_all = (len({one.column for one in each}) for each in (shown, measures))
    if n_shown < n_all:
        notes.append(f"These are the {n_shown} of {n_all:,} columns that differ most by cluster.")

    lines = [[_cell(m, value) for value in [*m.by_group[profile.shown], m.overall]] for m in shown]
    if len(groups) <= max(_FEW_CLUSTERS, len(shown)):
        rows = [[Cell(title(one)), *cells] for one, cells in zip(shown, lines, strict=True)]
        return Table(name, caption, ["Cluster", *groups], rows, notes)
    rows = [
        [Cell(group, number), *cells]
        for number, (group, *cells) in enumerate(zip(groups, *lines, strict=True))
    ]
    return Table(name, caption, ["Cluster", *map(title, shown)], rows[:-1], notes, footer=rows[-1:])


def _cell(measure: Measure, value: float) -> Cell:
    return Cell(measure.write(value), float(value))


def _all_typical_rows(profile: Profile) -> list[Table]:
    if not profile.k:
        return []
    most_rows = 3 if profile.k <= _FEW_CLUSTERS // 2 else 1
    parts = typical_tables(profile, most_columns=4, length=70)
    rows = [
        [Cell(str(number), number), *row]
        for number, part in enumerate(parts, 1)
        for row in part.rows[:most_rows]
    ]
    caption = "Typical rows: those nearest each cluster's centre"
    return [
        Table("typical", caption, ["Cluster", *parts[0].columns], rows, keys=1 + (most_rows > 1))
    ]


def _typical_columns(profile: Profile, most: int) -> list[str]:
    """The ids and text, the label, and the columns that differ most by cluster."""
    texts = sorted(profile.texts, key=lambda name: name != profile.prose)[:_MOST_TEXTS]
    others = sorted(profile.others, key=profile.strength, reverse=True)
    telling = most_telling(profile, 10 * most) + others
    label = [profile.label] if profile.label else []
    chosen = list(dict.fromkeys([*texts, *label, *(one.column for one in telling)]))
    kept = set(chosen[: max(most, len(texts) + len(label))])
    return sorted((name for name in profile.rows if name in kept), key=lambda n: n not in texts)


def typical_tables(profile: Profile, most_columns: int, length: int) -> list[Table]:
    """One for each cluster. Text is cut to `length` characters."""
    if not profile.k:
        return []
    positions = np.concatenate(profile.typical)
    rows = profile.rows.iloc[positions][_typical_columns(profile, most_columns)]
    columns = [_as_in_table(rows[name], name in profile.texts, length) for name in rows]
    units, numbers = zip(*(profile.place(row).rsplit(" ", 1) for row in positions), strict=True)
    lines = zip(
        (Cell(n, row) for n, row in zip(numbers, positions, strict=True)), *columns, strict=True
    )
    headings = [units[0].capitalize(), *map(heading, rows)]
    return [
        Table(
            "typical", f"Typical rows of cluster {number}", headings, list(islice(lines, len(each)))
        )
        for number, each in enumerate(profile.typical, 1)
    ]


def _as_in_table(cells: pd.Series, are_ids: bool, length: int) -> list[Cell]:
    """Numbers get the same decimals: as few as show them all, to five digits."""
    if cells.dtype.kind not in "iuf":
        texts = cells.astype(object).map(str).where(cells.notna(), "")
        return [Cell(excerpt(text, length)) for text in texts]
    values = cells.to_numpy(float, na_value=np.nan)
    if are_ids or are_years(str(cells.name), values[0]):
        texts = [str(cell).removesuffix(".0") for cell in cells.astype(object)]
    elif 1e-5 < (size := np.abs(values).max(where=np.isfinite(values), initial=0)) < 1e15:
        most = max(2, 4 - math.floor(math.log10(size)))
        filled = values[np.isfinite(values)].round(most)
        decimals = next((n for n in range(most) if (filled.round(n) == filled).all()), most)
        texts = [f"{value:z,.{decimals}f}" for value in values]
    else:
        texts = [f"{value:.5g}" for value in values]
    return [
        Cell("" if np.isnan(v) else text, v) for text, v in zip(texts, values.tolist(), strict=True)
    ]


def sheet_rows(profile: Profile) -> list[list[object]]:
    """A header, and a row for each cluster, for any noise, and for all rows."""
    label = profile.label_measures
    others = [one for one in profile.others if one.column != profile.label]
    columns: list[list[object]] = [
        ["Cluster", *[*range(1, profile.k + 1), "Noise"][: len(profile.names)], "All"],
        ["Rows", *profile.groups.sizes.tolist(), len(profile.rows)],
        ["Share", *map(Share, profile.shares), Share(1)],
        ["Description", *describe(profile), None],
    ]
    for measures, was_used in (label, False), (profile.readable, True), (others, False):
        for one in profile.to_show(measures, _MOST_IN_A_SHEET):
            remarks = ["median"] * (not one.is_share) + ["not clustered on"] * (not was_used)
            name = clip(one.name, 200) + f" ({', '.join(remarks)})" * bool(remarks)
            kind = Share if one.is_share else float
            values = [None if np.isnan(v) else kind(v) for v in [*one.by_group, one.overall]]
            columns.append([name, *values])
    return [list(row) for row in zip(*columns, strict=True)]
