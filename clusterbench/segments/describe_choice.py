"""What the search for k found, as a table and in words."""

from itertools import zip_longest

from clusterbench.report.table import Cell, Table
from clusterbench.segments.choose_k import MOST_WITHOUT_STRUCTURE, Choice

# A table of more than _SHORT rows is printed in blocks, side by side.
_SHORT, _SIDE_BY_SIDE = 12, 3


def choice_table(choice: Choice, n_rows: int) -> Table:
    entries = [
        [
            Cell(str(one.k), one.k, bold=one is choice.chosen),
            Cell(f"{one.score:z.3f}", one.score, bold=one is choice.chosen),
            Cell(str(one.gaps), one.gaps),
        ]
        for one in choice.candidates
    ]
    height = len(entries) if len(entries) <= _SHORT else -(-len(entries) // _SIDE_BY_SIDE)
    blocks = [entries[start : start + height] for start in range(0, len(entries), height)]
    rows = [
        [cell for entry in line for cell in (Cell("|"), *entry)][1:]
        for line in zip_longest(*blocks, fillvalue=[Cell()] * 3)
    ]
    sample = f", on a sample of {choice.rows:,} rows" * (choice.rows < n_rows)
    notes = [
        "Score: the gain in ICL a row over one cluster; higher is better.",
        "Gaps: at how many of the k - 1 borders between nearest clusters the rows thin out.",
    ]
    columns = (["|", "k", "Score", "Gaps"] * len(blocks))[1:]
    title = f"Each k tried, with split-merge{sample}"
    return Table("k", title, columns, rows, notes, bold_means="the chosen k")


def verdict(choice: Choice) -> list[str]:
    top = choice.candidates[-1].k
    lines = _reasons(choice) if choice.has_structure else _no_structure(choice, top)
    if top in (choice.chosen.k, choice.best_scoring.k):
        subject = "That k" if top == choice.chosen.k else f"The best score, at k = {top},"
        remedy = "raise `max_k`" if top == choice.max_k else "the rows are too few to try more"
        lines.append(f"{subject} is at the edge of the range, so there may be more: {remedy}.")
    return lines


def _reasons(choice: Choice) -> list[str]:
    chosen, best = choice.chosen, choice.best_scoring
    reason = "it has the best score"
    if chosen is not best:
        reason = f"its borders follow gaps better than those of k = {best.k}, the best score"
    gaps = "Its clusters all lie apart."
    if not chosen.all_apart:
        gaps = (
            f"Only {chosen.gaps} of its {chosen.k - 1} borders show a gap: at the others, "
            "clusters touch or have too few rows to tell."
        )
    return [f"Chose k = {chosen.k}: {reason}. {gaps}"]


def _no_structure(choice: Choice, top: int) -> list[str]:
    return [
        f"The data shows no clear structure: up to k = {top}, the rows do not thin out between "
        "clusters by more than chance.",
        f"Used k = {choice.chosen.k}, the best score up to {min(top, MOST_WITHOUT_STRUCTURE)}. "
        "Take these clusters as convenient slices, not as natural groups; `k` sets another number.",
    ]
