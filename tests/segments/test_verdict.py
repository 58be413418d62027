"""What `Segments` says of how sure it is, which must be measured on the final clusters."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_digits, make_circles

from clusterbench import cluster
from clusterbench.errors import InputError


def table(points):
    return pd.DataFrame(points).add_prefix("x")


def two_groups():
    rng = np.random.default_rng(0)
    return table(rng.normal(size=(200, 3)) + 12 * (np.arange(200) % 2)[:, None])


@pytest.mark.parametrize("algorithm", ["split-merge", "ward", "sklearn.mixture.GaussianMixture"])
def test_groups_that_lie_apart_are_natural_and_stable(algorithm):
    segments = cluster(two_groups(), algorithm=algorithm)
    assert segments.stability.to_dict() == {1: 1, 2: 1}
    assert "These are natural groups" in " ".join(segments.verdict)


def test_an_algorithm_that_misses_the_groups_does_not_inherit_the_searchs_verdict(tmp_path):
    (mine := tmp_path / "mine.py").write_text(
        "import numpy as np\n"
        "def shuffle(X, n_clusters, random_state):\n"
        "    return np.random.default_rng(random_state).integers(n_clusters, size=len(X))\n"
    )
    segments = cluster(two_groups(), algorithm=f"{mine}:shuffle")
    assert segments.k == 2 and segments.stability.max() < 0.6
    assert "These are natural groups" not in " ".join(segments.verdict)


def test_rings_are_stable_only_for_an_algorithm_that_finds_them():
    rings = table(make_circles(1000, noise=0.03, factor=0.4, random_state=0)[0])
    assert cluster(rings, 2, algorithm="any-shape").stability.min() > 0.95
    assert cluster(rings, 2).stability.max() < 0.85


def test_one_cluster_has_no_stability():
    assert cluster(two_groups(), 1).stability.isna().all()


def test_nothing_but_noise_is_refused():
    with pytest.raises(InputError, match="hdbscan found no cluster"):
        cluster(two_groups()[:7], algorithm="hdbscan")


def test_the_report_does_not_offer_a_search_to_a_method_that_takes_no_k(tmp_path):
    cluster(two_groups(), algorithm="hdbscan", report=(report := tmp_path / "report.html"))
    page = report.read_text(encoding="utf-8")
    assert "by itself" in page and "-k auto" not in page


def test_a_close_call_has_one_answer_for_any_seed_and_names_the_other():
    digits = load_digits(as_frame=True).data
    first, other = (cluster(digits, max_k=12, seed=seed) for seed in (0, 2))
    assert first.k == other.k
    assert "Several k do about as well" in " ".join(first.verdict)
