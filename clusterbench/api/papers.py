"""Reproducing the papers: running their bundled configs, and gathering the verdicts."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from clusterbench.api.experiments import check_all, run_all
from clusterbench.api.results import Results
from clusterbench.errors import InputError, unknown_name
from clusterbench.experiment.config.load import configs_by_paper
from clusterbench.experiment.store import open_store
from clusterbench.messages import say
from clusterbench.report import index
from clusterbench.report.table import Table

_JOBS = 1
"""Some claims are about time."""


class Reproduction(NamedTuple):
    is_complete: bool
    verdicts: list[Table]
    differences: dict[str, list[str]]
    """From the reference, by experiment. Only a check has them."""


def reproduce(papers: Sequence[str], out: Path, data_dir: Path, fresh: bool) -> Reproduction:
    """No papers stand for all."""
    configs = _configs(papers)
    index.require_own_index(out)
    experiments = list(run_all(_flat(configs), out, data_dir, _JOBS, fresh, None))
    by_paper = _by_paper(configs, experiments)
    with open_store(out):  # It keeps other commands out of the folder.
        say(f"Wrote {index.write_index(by_paper, out)}")
    return Reproduction(
        all(one.is_complete for one in experiments), index.verdict_tables(by_paper), {}
    )


def check_papers(papers: Sequence[str], reference: Path, data_dir: Path) -> Reproduction:
    configs = _configs(papers)
    checked = dict(check_all(_flat(configs), reference, data_dir, _JOBS, None))
    differences = {results.name: lines for results, lines in checked.items()}
    if is_complete := all(results.is_complete for results in checked):
        differences["claims"] = index.differences(_by_paper(configs, list(checked)), reference)
    return Reproduction(is_complete, [], differences)


def _configs(papers: Sequence[str]) -> dict[str, list[Path]]:
    known = configs_by_paper()
    for paper in papers:
        if paper not in known:
            raise InputError(unknown_name("paper", paper, known))
    return {paper: known[paper] for paper in known if paper in papers or not papers}


def _flat(configs: dict[str, list[Path]]) -> list[str]:
    return [str(path) for paths in configs.values() for path in paths]


def _by_paper(configs: dict[str, list[Path]], experiments: list[Results]) -> index.Papers:
    by_name = {results.name: results.publication for results in experiments}
    return {paper: [by_name[path.stem] for path in paths] for paper, paths in configs.items()}
