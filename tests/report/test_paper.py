"""The paper's name and its references."""

import re

import pytest

import clusterbench
from clusterbench.algorithms.builtin import BUILTINS, SHORT_NAMES
from clusterbench.datasets.catalogue import CATALOGUE
from clusterbench.datasets.suite import SUITE
from clusterbench.report.bibliography import data_subjects, method_subjects, references_for


def run(tmp_path, **config):
    config = {"datasets": ["iris"], "algorithms": ["ward"], "metrics": ["ari"], **config}
    return clusterbench.run({"plots": [], "seeds": 1, **config}, out=tmp_path).folder


def test_the_bibliography_has_what_was_used_and_what_is_cited(tmp_path):
    algorithms = [{"name": "kmeans", "use": "single"}, "sklearn.cluster.DBSCAN"]
    folder = run(tmp_path, algorithms=algorithms)
    keys = set(re.findall(r"@\w+\{(.*),", (folder / "paper.bib").read_text()))
    cited = re.findall(r"\\cite\{(.*?)\}", (folder / "paper.tex").read_text())
    assert keys == set(",".join(cited).split(","))
    assert keys == {
        "mullner2011", "ester1996", "pedregosa2011", "fisher1936", "dua2019", "hubert1985",
        "demsar2006",
    }  # fmt: skip


def test_a_table_named_paper_keeps_its_file(tmp_path):
    folder = run(tmp_path, tables=[{"name": "Paper"}])
    assert "tab:Paper" in (folder / "Paper.tex").read_text()
    ours = (folder / "paper-2.tex").read_text()
    assert r"\input{Paper.tex}" in ours and r"\bibliography{paper-2}" in ours


def test_an_edited_paper_stays_with_its_bibliography(tmp_path):
    folder = run(tmp_path)
    (folder / "paper.tex").write_text("mine")
    for _ in range(2):
        run(tmp_path)
        assert {one.name for one in folder.glob("paper*")} == {
            "paper.tex", "paper.bib", "paper-2.tex"
        }  # fmt: skip
    assert (folder / "paper.tex").read_text() == "mine"


@pytest.mark.parametrize(
    "name", sorted({*BUILTINS, *SHORT_NAMES} - {"split-merge", "cao-stand-in"})
)
def test_each_published_method_has_a_reference(name):
    assert references_for(method_subjects(name))


def test_each_published_data_set_has_a_reference_of_its_own():
    sources = [f"UCI {entry.uci_id}" for entry in CATALOGUE.values()]
    sources += [one.credit.split(";")[0] for one in SUITE.values() if one.credit[-4:].isdigit()]
    assert [source for source in sources if not references_for([source])] == []
    subjects = data_subjects("UCI; Dua and Graff 2019 (suite 1.1.0, uci/glass)")
    assert {"gagolewski2022", "dua2019"} <= references_for(subjects).keys()
    assert data_subjects("kmeans") == []
