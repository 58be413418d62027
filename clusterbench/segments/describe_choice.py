"""The choice of k, the gaps and the stability, as a table and in words."""

import math
from collections.abc import Iterable

from clusterbench.messages import count, listed
from clusterbench.report.table import Cell, Table
from clusterbench.segments.choose_k import (
    LEAST_ROWS,
    LEAST_SHARE,
    MOST_SLICES,
    Candidate,
    Choice,
)
from clusterbench.segments.sample import DEFAULT_MAX_K
from clusterbench.segments.separation import Separation
from clusterbench.segments.stability import DOUBTFUL, STABLE, Stability


def choice_table(choice: Choice, n_rows: int) -> Table:
    def row(one: Candidate) -> list[Cell]:
        stability, gaps, share = one.stability, one.separation.gaps, one.smallest / choice.rows
        values = (stability.overall, stability.weakest) if stability else (math.nan, math.nan)
        return [
            Cell(str(one.k), one.k, bold=one is choice.chosen),
            Cell(one.separation.kind),
            Cell(f"{gaps} of {one.k - 1}", gaps),
            *(Cell(stability_text(value) if stability else "", value) for value in values),
            Cell(f"{share:.1%}", share),
        ]

    sample = f", on a sample of {choice.rows:,} rows" * (choice.rows < n_rows)
    columns = ["k", "Clusters", "Gaps", "Stability", "Weakest", "Smallest"]
    notes = [
        "Gaps: at how many of the borders between nearest clusters the rows thin out.",
        "Stability: how well the clusters are found again in resampled rows, from 0 to 1.",
        "Weakest: that of the least stable cluster. Smallest: the least share of the rows.",
    ]
    rows = [row(one) for one in choice.candidates]
    title = f"Candidates for k, best first, with split-merge{sample}"
    return Table("k", title, columns, rows, notes, bold_means="the chosen k")


def stability_text(value: float) -> str:
    """Rounded down, so that no figure seems to reach a threshold that it missed."""
    return f"{math.floor(value * 100 + 1e-9) / 100:.2f}"


def describe_choice(choice: Choice) -> list[str]:
    k, top = choice.chosen.k, choice.largest.k
    few = min(top, MOST_SLICES)
    reason = {
        "gaps": f"of the {'other ' * bool(choice.passed_over)}k tried, its borders follow the gaps "
        "between the rows best",
        "stable": f"it is the largest k up to {few} whose clusters are all stable and large enough "
        "to use",
        "unstable": f"no k up to {few} has clusters that are all stable and large enough to use, "
        "and this is the smallest that comes about as close as any",
        "small": f"each k up to {few} has a cluster of under {LEAST_ROWS} rows or "
        f"{LEAST_SHARE:.0%} of the rows, so this is merely the smallest",
    }[choice.basis]
    unsettled = f"Gaps between the rows do not settle k, from 2 to {top}. " * (
        choice.basis != "gaps"
    )
    lines = [f"{unsettled}Chose k = {k}: {reason}."]
    if finer := choice.passed_over:
        lines.insert(
            0,
            f"k = {finer.k} has a gap at {finer.separation.gaps} of its {finer.k - 1} borders, but "
            "was passed over, as another cuts through a mass of rows.",
        )
    if choice.as_good:
        lines.append(f"Several k do about as well: {_numbers(sorted([k, *choice.as_good]))}.")
    if others := [one.k for one in choice.runners_up if one.k not in choice.as_good]:
        lines.append(f"Next best: k = {', then '.join(map(str, others))}.")
    last = choice.largest.separation
    if last.kind != "slices" and (k == top or last.gaps > choice.chosen.separation.gaps):
        remedy = "raise `max_k`" if top == choice.max_k else "the rows are too few to try more"
        lines.append(
            f"The largest k tried, {top}, still shows {count(last.gaps, 'gap')}, so there may be "
            f"more groups: {remedy}."
        )
    elif top == choice.max_k < DEFAULT_MAX_K:  # Too few clusters often show no gaps at all.
        lines.append(f"More than {top} groups would have been missed: raise `max_k` to look.")
    return lines


def describe_separation(separation: Separation | None) -> list[str]:
    """Natural groups or slices. Clusters are named by the labels that were measured."""
    if separation is None:
        return ["Whether these clusters are natural groups was not tested."]
    lines = [_kind(separation)]
    touching = sorted(sorted(b.clusters) for b in separation.borders if not b.is_gap)
    if separation.kind == "partly natural" and separation.gaps and touching:
        pairs = "; ".join(map(_numbers, touching[:5])) + "; and others" * (len(touching) > 5)
        lines.append(f"No gap was found between clusters {pairs}.")
    return lines


def _kind(separation: Separation) -> str:
    if separation.kind == "slices":
        return (
            "Take these clusters as slices of the data, not as proven groups: the rows do not "
            "thin out between them by clearly more than chance."
        )
    if separation.kind == "natural":
        return (
            "These are natural groups: the rows thin out at each border between nearest clusters."
        )
    return (
        "These are natural groups in part: the rows thin out between them by more than chance, "
        f"with a clear gap at {separation.gaps} of the {separation.k - 1} borders between nearest "
        "clusters. At the rest, clusters touch or have too few rows to tell."
    )


def describe_stability(stability: Stability | None) -> list[str]:
    if stability is None:
        return ["Stability was not measured."]
    lines = [
        f"Stability is {stability_text(stability.overall)}, where 1 means that the same clusters "
        f"were found again in {count(stability.resamples, 'random sample')} of "
        f"{count(stability.rows, 'row')}."
    ]
    for words, low, high in ("Less stable", DOUBTFUL, STABLE), ("Unstable", 0, DOUBTFUL):
        if labels := [label for label, value in stability.clusters.items() if low <= value < high]:
            lines.append(
                f"{words} (under {high}): cluster{'s' * (len(labels) > 1)} {_numbers(labels)}."
            )
    if unmeasured := stability.k - len(stability.clusters):
        lines.append(f"Too small to measure: {count(unmeasured, 'cluster')}.")
    elif stability.weakest >= STABLE:
        lines.append(f"Every cluster is stable (at least {STABLE}).")
    return lines


def _numbers(numbers: Iterable[int]) -> str:
    *others, last = texts = list(map(str, numbers))
    if others and len(texts) <= 10:
        return f"{', '.join(others)} and {last}"
    return listed(texts, 10)
