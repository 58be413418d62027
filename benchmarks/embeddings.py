"""k-means on the 30,522 × 384 word vectors of a sentence encoder, as float32 rows of length 1.

Lloyd's passes stand beside faiss and superkmeans. Seeding and `split-merge` stand beside those
passes of ours.
"""

from functools import partial

import numpy as np
from sklearn import cluster

from benchmarks.harness import race, report, show
from benchmarks.kmeans import faiss_centres, jittered_start, similar_cost, superkmeans_centres
from benchmarks.machine import installed
from clusterbench import KMeans, SplitMergeKMeans
from clusterbench.algorithms.starts import greedy_kmeans_plus_plus

MODEL, TENSOR = "sentence-transformers/all-MiniLM-L6-v2", "embeddings.word_embeddings.weight"
PASSES = 20
# What the cycles of release 0.2.0 reached with seed 0, which `split-merge` must come near.
RELEASED_COSTS = {256: 23556.7, 1000: 20849.2}


def embeddings() -> None:
    try:
        X = _word_vectors()
    except (ImportError, OSError) as error:
        show("Skipped", f"{MODEL} cannot be had: {error}")
        return
    for k in RELEASED_COSTS:
        _compare(X, k)


def _word_vectors() -> np.ndarray:
    from huggingface_hub import hf_hub_download
    from safetensors import safe_open

    with safe_open(hf_hub_download(MODEL, "model.safetensors"), "np") as tensors:
        X = tensors.get_tensor(TENSOR).astype(np.float32)
    return X / np.linalg.norm(X, axis=1, keepdims=True)


def _compare(X: np.ndarray, k: int) -> None:
    start = jittered_start(X, k, "random")
    options = {"init": start, "max_iter": PASSES, "tol": 0}
    ours = {
        "passes": partial(KMeans(k, **options).fit, X),
        "seeding": lambda: greedy_kmeans_plus_plus(X, None, k, 1, np.random.default_rng(0))[0],
        "split-merge": partial(SplitMergeKMeans(k, random_state=0).fit, X),
    }
    peers = {}
    if installed("faiss-cpu"):
        peers["faiss"] = partial(faiss_centres, X, k, start.astype(np.float32), niter=PASSES)
    if installed("superkmeans"):
        peers["superkmeans"] = partial(superkmeans_centres, X, k, PASSES)
    for fit in ours.values():
        fit()  # Any of them may compile kernels.
    timings = race(ours | peers, budget=2)
    exact = cluster.KMeans(k, **options).fit(X.astype(float)).labels_

    def is_exact_and_similar(model: KMeans, centres: np.ndarray) -> bool:
        is_exact = np.array_equal(model.labels_, exact)
        return is_exact and similar_cost(X, 0.05, model.cluster_centers_, centres)

    def seeds_like_scikit_learn(seeds: np.ndarray, _: KMeans) -> bool:
        return similar_cost(X, 0.01, seeds, cluster.kmeans_plusplus(X, k, random_state=0)[0])

    def costs_as_released(model: SplitMergeKMeans, _: KMeans) -> bool:
        excess = model.inertia_ / RELEASED_COSTS[k] - 1
        show(f"split-merge, k = {k}", f"cost {excess:+.3%} beside release 0.2.0")
        return excess < 0.001

    beside_peers = {name: timings[name] for name in ["passes", *peers]}
    report(f"{PASSES} passes, k = {k}", beside_peers, is_exact_and_similar, at_least=1.5)
    for name, agree, target in [
        ("seeding", seeds_like_scikit_learn, 1),
        ("split-merge", costs_as_released, 6),
    ]:
        beside_passes = {name: timings[name], "passes": timings["passes"]}
        report(f"{name}, k = {k}", beside_passes, agree, at_most=target)
