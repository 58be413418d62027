"""All that an experiment writes to its folder."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, count
from pathlib import Path

from clusterbench.analysis.claims import Judgement, judge_claims
from clusterbench.analysis.summary import Summaries, summarise
from clusterbench.errors import InputError
from clusterbench.experiment.config.claims import Claim
from clusterbench.experiment.plan import Plan
from clusterbench.experiment.scored_runs import ScoredRuns
from clusterbench.files import write_text
from clusterbench.report.claims import claims_table
from clusterbench.report.figures import draw_figures, possible_figure_files
from clusterbench.report.formats.csv import grid_to_csv, to_csv
from clusterbench.report.formats.latex import to_latex
from clusterbench.report.formats.markdown import to_markdown
from clusterbench.report.leaderboard import (
    Leaderboard,
    build_leaderboard,
    leaderboard_name,
    with_diagram,
)
from clusterbench.report.ownership import OwnFiles
from clusterbench.report.page import write_page
from clusterbench.report.paper import write_paper
from clusterbench.report.recognise import is_result
from clusterbench.report.runs import RUNS_FILE, runs_grid
from clusterbench.report.statistics import build_statistics
from clusterbench.report.table import Table
from clusterbench.report.tables import build_tables, headline_tables

_FORMATS = {"md": to_markdown, "csv": to_csv, "tex": to_latex}
_MANY_DATASETS = 12
"""With more, three tables of results no longer fit on a screen."""


@dataclass(frozen=True)
class Publication:
    results: ScoredRuns
    summaries: Summaries
    judgements: list[Judgement]
    claims: Sequence[Claim]
    verdicts: Table | None
    tables: list[Table]
    statistics: list[Table]
    leaderboard: Leaderboard | None

    @property
    def all_tables(self) -> list[Table]:
        """In the order of the report."""
        first = [self.leaderboard.table if self.leaderboard else None, self.verdicts]
        return [*filter(None, first), *self.tables, *self.statistics]

    @property
    def headline_tables(self) -> list[Table]:
        """With many data sets, the leaderboard replaces the usual tables or follows a config's."""
        tables, board = headline_tables(self.results, self.tables), self.leaderboard
        if not board or len(self.results.dataset_names) <= _MANY_DATASETS:
            return tables
        return [board.table] if self.results.tables is None else [*tables, board.table]


def compose(results: ScoredRuns, claims: Sequence[Claim]) -> Publication:
    summaries = summarise(results)
    judgements = judge_claims(claims, results, summaries)
    verdicts = claims_table(judgements) if judgements else None
    tables, statistics = build_tables(results, summaries), build_statistics(results, summaries)
    board = build_leaderboard(results, summaries, leaderboard_name(one.name for one in tables))
    results = with_diagram(results, board)
    return Publication(results, summaries, judgements, claims, verdicts, tables, statistics, board)


def own_results(folder: Path) -> OwnFiles:
    return OwnFiles(folder, "results", is_result)


def require_own_folder(plan: Plan, folder: Path, inputs: Sequence[Path]) -> None:
    """Refuse, before any fit, a folder in which our files could replace the user's."""
    own = own_results(folder)
    own.require_replaceable(_possible_names(plan), inputs)
    if not own.entries() and any(folder.glob("[!.]*")):
        raise InputError(f"{folder} holds files that clusterbench did not write; use another --out")


def _possible_names(plan: Plan) -> list[str]:
    """Which of the default tables and figures there will be is known only after fitting.

    The paper and its bibliography are not here, since they take names that are free.
    """
    config = plan.experiment.config
    tables = [table.name for table in config.tables or []]
    if config.tables is None:
        is_swept = any(len(case.ks) > 1 and not case.ks_from_references for case in plan.cases)
        is_one_case = len(config.datasets) == 1 and not is_swept
        tables = ["datasets", *(["results"] if is_one_case else config.metric_names)]
    tables += [leaderboard_name(tables)]
    tables += ["statistics-ranks", "statistics-control", "statistics-intervals"]
    tables += ["settings"] * bool(plan.experiment.selecting)
    tables += ["claims"] * bool(config.claims)
    names = [f"{table}.{suffix}" for table in tables for suffix in _FORMATS]
    return [RUNS_FILE, "report.html", "README.md", *names, *possible_figure_files(config)]


def write_files(publication: Publication, folder: Path, home: Path | None = None) -> list[Path]:
    """Returns the tables and the figures, whose names the config decides.

    `home` is where the files will be moved to, if `folder` is only where they are gathered.
    """
    results = publication.results
    write_text(folder / RUNS_FILE, grid_to_csv(runs_grid(results)))
    paths = [path for table in publication.all_tables for path in write_table(table, folder)]
    figures = draw_figures(results, publication.summaries, folder)
    tables, statistics, board = publication.tables, publication.statistics, publication.leaderboard
    write_page(results, board, tables, statistics, figures, publication.verdicts, folder)
    paths += [path for figure in figures for path in figure.files]
    floats = [path for path in paths if path.suffix == ".tex"]
    paper, bibliography = (_free_path(suffix, folder, home or folder) for suffix in ("tex", "bib"))
    has_tests = any(table.name == "statistics-control" for table in statistics)
    write_paper(results, floats, has_tests, paper, bibliography)
    return paths


def _free_path(suffix: str, folder: Path, home: Path) -> Path:
    """The paper gives way to a table or a figure of its name, and to a file of the user's."""
    taken = {path.stem.casefold() for path in folder.iterdir()}
    names = chain(["paper"], (f"paper-{number}" for number in count(2)))
    files = (f"{name}.{suffix}" for name in names if name not in taken)
    return folder / next(filter(own_results(home).may_replace, files))


def write_table(table: Table, folder: Path) -> list[Path]:
    paths = []
    for suffix, render in _FORMATS.items():
        paths.append(folder / f"{table.name}.{suffix}")
        write_text(paths[-1], render(table))
    return paths
