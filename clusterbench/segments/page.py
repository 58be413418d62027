"""The report on a user's table: one page, for a reader who did not run the command."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from matplotlib.colors import to_hex

from clusterbench.files import write_text
from clusterbench.messages import as_flags, count, listed
from clusterbench.metrics.clustering import NOISE
from clusterbench.report.formats.html import render
from clusterbench.report.plots.colours import COLOURS
from clusterbench.report.plots.figure import NotedFigure, save_png
from clusterbench.report.plots.style import styled
from clusterbench.report.plots.text import ignoring_missing_glyphs
from clusterbench.report.table import Cell, Table
from clusterbench.segments import figures
from clusterbench.segments.describe_choice import (
    choice_table,
    describe_choice,
    describe_separation,
    describe_stability,
    stability_text,
)
from clusterbench.segments.descriptions import describe, heading, legend, most_telling, title
from clusterbench.segments.measures import Measure, percent
from clusterbench.segments.options import ClusterOptions
from clusterbench.segments.preparation import Preparation
from clusterbench.segments.profile import Profile
from clusterbench.segments.profile_tables import (
    main_class,
    measure_tables,
    sizes_table,
    typical_tables,
)
from clusterbench.segments.segments import Segments
from clusterbench.segments.stability import Stability
from clusterbench.segments.summary import summarise

_MOST_CLUSTERS, _MOST_COLUMNS = 60, 60
_HEAT_LINES = 26
_KEYWORDS = ClusterOptions.model_fields


class Picture(NamedTuple):
    path: Path
    title: str
    notes: Sequence[str]


Items = list[str | Table | Picture | list[Table | Picture]]
"""A section: paragraphs, tables and pictures. Those in a list stand side by side."""


@dataclass(frozen=True)
class _Album:
    """Keeps the pictures until the page embeds them."""

    folder: Path

    def add(self, figure: NotedFigure, caption: str, *notes: str) -> Picture:
        save_png(figure, path := self.folder / f"{caption}.png")
        return Picture(path, caption, notes)


def write_report(path: Path, segments: Segments) -> None:
    preparation, profile = segments.preparation, segments.portrait.largest(_MOST_CLUSTERS)
    stability = segments.resampling
    user_file, n_rows = preparation.user_file, len(profile.rows)
    rows = count(user_file.n_rows, "row")
    rows = rows if n_rows == user_file.n_rows else f"{n_rows:,} of {rows}"
    with TemporaryDirectory() as folder, styled(), ignoring_missing_glyphs():
        album, drawn = _Album(Path(folder)), figures.draw_map(profile, preparation.prepared)
        typical = "Each is shown with its typical rows: those nearest its centre."
        sections: dict[str, Items] = {
            "Summary": [*summarise(segments)],
            "Clusters": [typical] if profile.k else [],
            "Profiles": _profiles(profile, album),
            "Map": _map(profile, drawn, album),
            "Choice of k": _choice(segments),
            "Stability": _stability(profile, stability, drawn.colours, album),
            "Data": _data(preparation, segments.notes),
        }
        page = render(
            "segments.html",
            title=f"{count(profile.k, 'cluster')} in {user_file.dataset.source}",
            extent=f"{rows}, compared by {count(len(user_file.used), 'column')}.",
            sections={name: items for name, items in sections.items() if items},
            clusters=_clusters(profile, drawn.colours, stability),
            legend=legend(profile),
            folded=["clustered", "others", "sizes"] if len(profile.names) > 1 else [],
        )
    write_text(path, page)


def _choice(segments: Segments) -> Items:
    choice = segments.choice
    kind = [" ".join(describe_separation(segments.separation))] if segments.k > 1 else []
    if not segments.algorithm.k_name:
        return [f"{segments.algorithm.name} finds k, the number of clusters, by itself.", *kind]
    if not choice:
        return ["k, the number of clusters, was not searched for: -k auto compares several.", *kind]
    reasons = " ".join(["k is the number of clusters.", *describe_choice(choice)])
    table = choice_table(choice, len(segments.clustering.labels))
    return [as_flags(reasons, _KEYWORDS), *kind, table]


def _stability(
    profile: Profile, stability: Stability | None, colours: Sequence[str], album: _Album
) -> Items:
    if not stability:
        return [*describe_stability(stability)] if profile.k > 1 else []
    note = (
        "Each sample was clustered anew. A bar is the cluster's overlap (Jaccard similarity) with "
        "the most similar new cluster, averaged over the samples. Even slices can be stable."
    )
    bars = figures.draw_stability(stability, colours, _MOST_CLUSTERS)
    picture = album.add(bars, "How well each cluster is found again", note)
    return [" ".join(describe_stability(stability)), picture]


def _clusters(
    profile: Profile, colours: Sequence[str], stability: Stability | None
) -> list[dict[str, object]]:
    """What the page says of each of the largest clusters, and of any noise."""
    descriptions, typical = describe(profile), typical_tables(profile, most_columns=7, length=300)
    clusters: list[dict[str, object]] = []
    for group, description in zip(profile.shown, descriptions, strict=True):
        is_noise, share = group == profile.k, profile.shares[group]
        size, label, label_share = count(profile.groups.sizes[group], "row"), "", ""
        facts = f"{size}, {percent(share)} of all."
        if profile.label_measures:
            main = main_class(profile, group)
            label, label_share = f"{title(main)}:", percent(main.by_group[group])
            facts += f" {label_share} have {title(main)}, against {percent(main.overall)} overall."
        if stability and group + 1 in stability.clusters:
            facts += f" Stability: {stability_text(stability.clusters[group + 1])}."
        clusters.append(
            {
                "name": profile.names[group],
                "colour": to_hex(COLOURS[NOISE]) if is_noise else colours[group],
                "size": size,
                "share": percent(share),
                "bar": 100 * share / profile.shares.max(),
                "description": description[0].upper() + description[1:],
                "label": label,
                "label_share": label_share,
                "facts": facts,
                "typical": None if is_noise else typical[group],
            }
        )
    return clusters


def _profiles(profile: Profile, album: _Album) -> Items:
    telling = set(most_telling(profile, _HEAT_LINES))
    blocks: dict[str, Sequence[Measure]] = {
        "Clustered on": [one for one in profile.clustered if one in telling],
        "Not clustered on": profile.to_show(profile.others, _HEAT_LINES // 2),
    }
    blocks = {name: measures for name, measures in blocks.items() if measures}
    items: Items = []
    if blocks and len(profile.names) > 1:
        notes = [
            "The clusters run across. Red is higher than in the other rows and blue is lower; the "
            "deeper the colour, the larger the difference. Numbers are medians in the table's own "
            "units, and percentages are shares of a cluster's rows."
        ]
        drawn = {one.column for measures in blocks.values() for one in measures}
        if len(drawn) < len({one.column for one in profile.readable + profile.others}):
            notes.append("Only the columns that differ most are drawn.")
        heat_map = figures.draw_heat_map(profile, blocks, _MOST_CLUSTERS)
        items.append(album.add(heat_map, "How the clusters differ", *notes))
    tables = [*measure_tables(profile), replace(sizes_table(profile, False), title="Sizes")]
    return [*items, *(replace(table, title=f"Table: {table.title.lower()}") for table in tables)]


def _map(profile: Profile, drawn: figures.Map, album: _Album) -> Items:
    notes = ["Each dot is a row, and each number stands on its cluster's centre."]
    if len(drawn.rows) < len(profile.rows):
        notes.append(f"The dots are a sample of {len(drawn.rows):,} rows.")
    if drawn.points.shape[1] == 1:
        notes.append("Height means nothing: it keeps the dots from hiding each other.")
    if len(profile.names) > profile.k:
        notes.append("The grey dots are noise.")
    if drawn.explained is not None:
        notes.append(
            "The axes are the first two principal components, which show "
            f"{percent(drawn.explained.sum().round(9))} of the variation between rows. Clusters "
            "that overlap here may lie apart in the rest."
        )
    pictures: list[Table | Picture] = [
        album.add(drawn.figure, "Where the clusters lie", " ".join(notes))
    ]
    if loadings := figures.draw_loadings(profile, drawn):
        note = (
            "The loadings: each column's rank correlation with the axis. A long bar to the right "
            "means that the column rises along the axis, and one to the left that it falls."
        )
        pictures.append(album.add(loadings, "What the axes stand for", note))
    return [pictures]


def _data(preparation: Preparation, notes: Sequence[str]) -> Items:
    """Of a wide table, the columns that were treated alike share a line."""
    alike = defaultdict(list)
    for each in preparation.treatments:
        is_own_line = len(preparation.treatments) <= _MOST_COLUMNS and each.role != "vector"
        alike[each.phrase, each.name * is_own_line].append(heading(each.name))
    rows = [
        [Cell(listed(names, 8)), Cell(as_flags(done, _KEYWORDS))]
        for (done, _), names in alike.items()
    ]
    in_table = set(preparation.user_file.account()) - set(preparation.user_file.notes)
    rest = [as_flags(note, _KEYWORDS) for note in notes if note not in in_table]
    return [
        Table("columns", "What was done to each column", ["Column", "What was done"], rows, rest)
    ]
