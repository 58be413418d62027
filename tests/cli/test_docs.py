"""The examples in the manual run, and its links lead somewhere."""

import gzip
import re
import shlex
import shutil
from pathlib import Path

import pytest

from clusterbench.experiment.config.load import load_experiment

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "data/README.md", *sorted(ROOT.glob("docs/**/*.md"))]


def examples(language):
    pattern = re.compile(rf"^```{language}\n(.*?)^```", re.MULTILINE | re.DOTALL)
    return [
        pytest.param(block, id=f"{page.stem}-{index}")
        for page in PAGES
        for index, block in enumerate(pattern.findall(page.read_text(encoding="utf-8")))
    ]


@pytest.mark.parametrize("source", examples("python"))
def test_python_examples_run(source, project):
    names = {}
    exec(source, names)
    if "def cluster(" in source:
        project.write("mine.py", source)
        project.write(
            "study.yaml", '{datasets: [iris], algorithms: ["mine.py:cluster"], plots: []}'
        )
        project("run", "study.yaml")
        assert project.runs()["cost"].nunique() > 1


@pytest.mark.parametrize("text", examples("yaml"))
def test_config_examples_run(text, project):
    """A fragment gets the keys that it lacks."""
    for line in "datasets: [iris]", "algorithms: [kmeans, pifkm]", "seeds: 2", "plots: []":
        if not re.search(f"^{line.split(':')[0]}:", text, re.MULTILINE):
            text += f"{line}\n"
    if "g2mg" in text:
        with gzip.open(project.write("g2mg/a.data.gz", ""), "wt") as data:
            data.write("1.5 2\n1 2.5\n8 9.5\n9 9\n")
        with gzip.open("g2mg/a.labels0.gz", "wt") as labels:
            labels.write("1\n1\n2\n2\n")
    config = load_experiment(project.write("study.yaml", text)).config
    needs_network = any(dataset.uci or dataset.suite for dataset in config.datasets)
    project("run", "study.yaml", status=int(needs_network))
    assert set(project.runs()["status"]) == {"unavailable" if needs_network else "ok"}


def test_the_guide_to_an_own_algorithm_can_be_followed(project):
    page = (ROOT / "docs/own-algorithm.md").read_text(encoding="utf-8")
    for command in re.findall("^clusterbench (.*)", page, re.MULTILINE):
        project(*shlex.split(command))
    for name in re.findall(r"`([\w*-]+\.(?:tex|png|csv|html))`", page):
        assert list(project.folder.glob(f"results/experiment/{name}")), name


def test_the_guide_to_cluster_shows_what_it_prints(project, data_dir):
    shutil.copyfile(data_dir / "uci/wholesale/Wholesale customers data.csv", "wholesale.csv")
    page = (ROOT / "docs/cluster.md").read_text(encoding="utf-8")
    transcripts = re.findall(r"^\$ clusterbench (.*?)\n(.*?)^```", page, re.MULTILINE | re.DOTALL)
    assert transcripts
    for command, shown in transcripts:
        printed = [line.split() for line in project(*shlex.split(command)).stdout.splitlines()]
        for line in shown.splitlines():
            assert not line.strip(".─") or line.split() in printed, line


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8"))
    for path, anchor in links:
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall("^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_the_readme_quotes_the_committed_results():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    table = (ROOT / "results/reference/table2/table2.md").read_text(encoding="utf-8")
    costs = re.findall(r"[\d,]+ ± [\d,]+", readme)
    assert costs and all(cost in table for cost in costs)
    index = (ROOT / "results/reference/README.md").read_text(encoding="utf-8")
    scores = re.findall(r"^\| \[(\w+)\]\S+ ((?:\| \d+ ){5})", readme, re.MULTILINE)
    assert len(scores) == 3 and all(f"| {paper} | results {row}" in index for paper, row in scores)
