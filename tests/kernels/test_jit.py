import subprocess
import sys

import numpy as np

from clusterbench import KMeans, PIFKMeans
from clusterbench.kernels.kmeans import cluster_means, lloyd, plus_plus


def test_a_tiny_fit_loads_every_kernel_that_a_large_one_needs():
    script = """
import numpy as np
from numba.core import event
from clusterbench import KMeans, PIFKMeans
X = np.random.default_rng(0).standard_t(3, size=(40_000, 2))
for model in (PIFKMeans(random_state=0), KMeans(n_init=5)):
    model.set_params(n_clusters=2).fit(X[:20])
    with event.install_recorder("numba:compiler_lock") as loads:
        model.set_params(n_clusters=30).fit(X)
    assert not loads.buffer, model
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_no_layout_of_input_or_type_of_integer_compiles_a_fit_again():
    X = np.random.default_rng(0).integers(1000, size=(300, 2))
    kernels = lloyd._work_on_chunks, plus_plus._work_on_chunks, cluster_means._recentre
    counts = set()
    for table in (X, X.astype(np.int16), np.asfortranarray(X, float), X.astype(float)[::2]):
        for weights in (None, [2] * len(table)):
            KMeans(np.int32(5), tol=0).fit(table, sample_weight=weights).predict(table)
            PIFKMeans(20, random_state=0).fit(table, sample_weight=weights)
            counts.add(tuple(len(kernel.dispatcher.signatures) for kernel in kernels))
    assert len(counts) == 1
