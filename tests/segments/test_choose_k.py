import numpy as np
import pytest
from scipy.stats import multivariate_normal

from clusterbench.datasets.prepare import scale
from clusterbench.errors import InputError
from clusterbench.segments.choose_k import SAMPLE_ROWS, choose_k
from clusterbench.segments.describe_choice import verdict
from clusterbench.segments.icl import icl
from clusterbench.segments.separation import gap_p_values


def choose(features, scaling="none", max_k=20):
    features = np.array(features, float).reshape(len(features), -1)
    return choose_k(features, scale(features, scaling), max_k, seed=0)


def blobs(sizes, width, noise="normal"):
    """Centres on a diagonal at uneven steps; every other cluster is twice as wide."""
    rng, classes = np.random.default_rng(0), np.repeat(np.arange(len(sizes)), sizes)
    centres = np.cumsum(rng.uniform(40, 60, (len(sizes), width)), axis=0)
    spread = getattr(rng, noise)(size=(len(classes), width))
    return centres[classes] + spread * (1 + classes % 2)[:, None]


@pytest.mark.parametrize(
    ("name", "k"), [("s1", 15), ("s2", 15), ("a1", 20), ("unbalance", 8), ("dim032", 16)]
)
def test_finds_the_k_of_the_benchmark_sets(data_dir, name, k):
    choice = choose(np.loadtxt(data_dir / "sipu" / f"{name}.data.gz"), max_k=60)
    assert (choice.chosen.k, choice.has_structure) == (k, True)
    assert "edge" not in " ".join(verdict(choice))


@pytest.mark.parametrize("scaling", ["none", "standard"])
@pytest.mark.parametrize(
    ("sizes", "width"), [([10, 12], 1), ([300, 30, 100], 2), ([8] * 4, 50), ([40] * 13, 5)]
)
def test_finds_the_k_of_blobs(sizes, width, scaling):
    choice = choose(blobs(sizes, width), scaling)
    assert (choice.chosen.k, choice.has_structure) == (len(sizes), True)


def test_clusters_too_small_to_show_a_gap_alone_show_structure_together():
    centres = np.repeat(np.mgrid[:4, :3].reshape(2, -1).T * 12, 4, axis=0)
    choice = choose(np.random.default_rng(0).normal(centres))
    assert (choice.chosen.k, choice.has_structure) == (12, True)


def test_skewed_clusters_stay_whole():
    choice = choose(blobs([1000] * 3, 2, "exponential"))
    assert choice.best_scoring.k > choice.chosen.k == 3


def test_constant_repeated_and_offset_columns_change_nothing():
    features = blobs([100] * 4, 2)
    assert choose(np.c_[features + 1e12, features[:, 0], np.ones(400)]).chosen.k == 4


def test_a_column_without_a_gap_does_no_harm():
    features = blobs([100] * 3, 3)
    features[:, 2] += np.random.default_rng(1).normal(0, 25, 300)
    assert choose(features, "standard").chosen.k == 3


def test_a_long_table_is_sampled_from_all_its_rows():
    choice = choose(blobs([12_000, 12_000, 500], 2), max_k=6)
    assert (choice.chosen.k, choice.rows) == (3, SAMPLE_ROWS)


@pytest.mark.parametrize("size", [(1000, 1), (1000, 2), (40, 50)])
@pytest.mark.parametrize("shape", ["uniform", "normal", "lognormal", "poisson", "correlated"])
def test_one_mass_has_no_clear_structure(shape, size):
    rng = np.random.default_rng(0)
    if shape == "correlated":
        features = rng.normal(size=size) + 3 * rng.normal(size=(size[0], 1))
    else:
        features = getattr(rng, shape)(size=size)
    choice = choose(features, "standard")
    assert not choice.has_structure
    assert 2 <= choice.chosen.k <= 8


def test_says_when_the_best_k_is_at_the_edge():
    assert "raise `max_k`" in verdict(choose(blobs([40] * 9, 2), max_k=5))[-1]
    assert "too few" in verdict(choose([1, 5, 9] * 10))[-1]


@pytest.mark.parametrize("values", [[1, 2, 3], [7] * 50])
def test_too_few_rows_are_refused(values):
    with pytest.raises(InputError, match="too few different rows"):
        choose(values)


def test_icl_is_the_gaussian_likelihood_less_the_bic_penalty():
    rng, labels = np.random.default_rng(0), np.repeat([0, 1], [3000, 1000])
    points = rng.normal(size=(4000, 2)) @ [[1, 2], [0, 3]] + 20 * labels[:, None]

    def oracle(labels):
        total = 0
        for rows in (points[labels == one] for one in set(labels)):
            bell = multivariate_normal(rows.mean(axis=0), np.cov(rows.T, bias=True))
            total += (bell.logpdf(rows) + np.log(len(rows) / 4000)).sum() - 3 * np.log(4000)
        return total / 4000

    gain = icl(points, labels) - icl(points, 0 * labels)
    assert gain == pytest.approx(oracle(labels) - oracle(0 * labels), abs=3e-3)


def test_the_gap_test_tells_a_gap_from_a_cut():
    points = np.r_[np.linspace(0, 2, 200), np.linspace(5, 6, 100)][:, None]
    cut, gap = gap_p_values(points, np.repeat([0, 1, 2], 100))
    assert cut == 1
    assert gap < 1e-10
