"""The page and the CSV file that gather the verdicts of several papers."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from clusterbench.analysis.claims import Judgement
from clusterbench.files import write_text
from clusterbench.report.claims import all_claims_table, claims_table, scoreboard
from clusterbench.report.formats.csv import to_csv
from clusterbench.report.formats.markdown import escape, to_markdown
from clusterbench.report.ownership import OwnFiles
from clusterbench.report.publish import Publication
from clusterbench.report.recognise import is_index
from clusterbench.report.reference import csv_differences, page_differences
from clusterbench.report.table import Table

Papers = Mapping[str, Sequence[Publication]]

_INTRODUCTION = """\
# The papers, reproduced

Written by `clusterbench reproduce`. The published figures are only compared against: every
measured figure comes from the runs in the folders linked below. [claims.csv](claims.csv) has the
same verdicts.
"""


def verdict_tables(papers: Papers) -> list[Table]:
    judgements = _judgements(papers)
    tables = [claims_table(ones, f"Claims of {paper}") for paper, ones in judgements.items()]
    return [*tables, scoreboard(judgements)]


def require_own_index(out: Path) -> None:
    OwnFiles(out, "index", is_index).require_replaceable(["README.md", "claims.csv"])


def write_index(papers: Papers, out: Path) -> Path:
    *tables, totals = verdict_tables(papers)
    blocks = [_INTRODUCTION, to_markdown(totals, level=2)]
    for (paper, publications), table in zip(papers.items(), tables, strict=True):
        links = [
            f"- [{escape(p.results.title)}]({p.results.name}/README.md)\n" for p in publications
        ]
        blocks += [f"## {escape(paper)}\n", "".join(links), to_markdown(table)]
    with OwnFiles(out, "index", is_index).replacing() as staging:
        write_text(staging / "claims.csv", to_csv(all_claims_table(_judgements(papers))))
        write_text(staging / "README.md", "\n".join(blocks))
    return out / "README.md"


def differences(papers: Papers, reference: Path) -> list[str]:
    table = all_claims_table(_judgements(papers))
    return [
        *csv_differences(table, reference / "claims.csv", only=papers),
        *page_differences(verdict_tables(papers), reference / "README.md"),
    ]


def _judgements(papers: Papers) -> dict[str, list[Judgement]]:
    return {
        paper: [judgement for one in publications for judgement in one.judgements]
        for paper, publications in papers.items()
    }
