"""An experiment's whole report: report.html for a browser, README.md for GitHub."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote

from clusterbench.experiment.scored_runs import OK, ScoredRuns
from clusterbench.files import write_text
from clusterbench.messages import count
from clusterbench.report.figures import FigureFile
from clusterbench.report.formats.html import render
from clusterbench.report.formats.markdown import escape, to_markdown
from clusterbench.report.leaderboard import Leaderboard
from clusterbench.report.record import failures_table, provenance_table
from clusterbench.report.table import Table

_SIGNATURE = "<!-- Written by clusterbench. The next run replaces it. -->"
_LONG_TABLE = 24
"""Statistics with more rows start folded."""

Sections = dict[str, Sequence[Table | FigureFile]]


def write_page(
    results: ScoredRuns,
    board: Leaderboard | None,
    tables: Sequence[Table],
    statistics: Sequence[Table],
    figures: Sequence[FigureFile],
    claims: Table | None,
    folder: Path,
) -> Path:
    """Write both files, and return the path of report.html."""
    failures = failures_table(results)
    diagram_name = board.diagram.name if board and board.diagram else None
    diagram = [figure for figure in figures if figure.path.stem == diagram_name]
    contents: Sections = {
        "Leaderboard": [board.table, *diagram] if board else [],
        "Claims": [claims] if claims else [],
        "Tables": tables,
        "Figures": [figure for figure in figures if figure not in diagram],
        "Statistics": statistics,
        "Failures": [failures] if failures else [],
        "Provenance": [provenance_table(results)],
    }
    sections = {heading: items for heading, items in contents.items() if items}
    folded = [table.name for table in statistics if _is_long(table)]
    page = folder / "report.html"
    write_text(page, _html(results, _tally(claims), sections, folded))
    write_text(folder / "README.md", _markdown(results, _tally(claims), sections, folded, folder))
    return page


def _is_long(table: Table) -> bool:
    """The comparison with the control is the main result, however long."""
    return len(table.rows) > _LONG_TABLE and table.name != "statistics-control"


def _extent(results: ScoredRuns) -> str:
    return (
        f"{count(len(results.algorithm_names), 'algorithm')} on "
        f"{count(len(results.dataset_names), 'data set')}, {count(len(results.all_runs), 'run')}."
    )


def _warning(results: ScoredRuns) -> str:
    failed = int((results.all_runs["status"] != OK).sum())
    return f"{count(failed, 'run')} gave no result." if failed else ""


def _tally(claims: Table | None) -> str:
    """It stands above the leaderboard, since a paper's claims are what such a study is for."""
    if not claims:
        return ""
    verdicts = Counter(row[-1].text for row in claims.rows).most_common()
    return f"{count(len(claims.rows), 'claim')}: {', '.join(f'{n} {one}' for one, n in verdicts)}."


def _html(results: ScoredRuns, tally: str, sections: Sections, folded: list[str]) -> str:
    return render(
        "page.html",
        title=results.title,
        extent=_extent(results),
        warning=_warning(results),
        tally=tally,
        sections=sections,
        folded=folded,
    )


def _markdown(
    results: ScoredRuns, tally: str, sections: Sections, folded: list[str], folder: Path
) -> str:
    blocks = [_SIGNATURE, f"# {escape(results.title)}", _extent(results)]
    if warning := _warning(results):
        blocks[-1] += f" **{warning}** See [Failures](#failures)."
    if tally:
        blocks.append(f"**[{escape(tally)}](#claims)**")
    for heading, items in sections.items():
        blocks.append(f"## {heading}")
        for item in items:
            if isinstance(item, FigureFile):
                title, link = escape(item.title), quote(item.path.relative_to(folder).as_posix())
                blocks += [f"### {title}", f"![{title}]({link})"]
                continue
            caption, body = to_markdown(item).rstrip().split("\n\n", 1)
            if item.name in folded:
                body = (
                    f"<details><summary>{len(item.rows):,} rows</summary>\n\n{body}\n\n</details>"
                )
            blocks += [caption, body]
    return "\n\n".join(blocks) + "\n"
