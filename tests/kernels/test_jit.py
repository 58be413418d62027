import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import clusterbench
from clusterbench import KMeans, PIFKMeans
from clusterbench.kernels import lloyd, local_search, seeding

CALLEE = "from clusterbench.kernels.jit import helper\n@helper\ndef value(): return {}\n"
CALLER = """from clusterbench.kernels.callee import value
from clusterbench.kernels.jit import jit
@jit
def call(): return value()
"""


@pytest.fixture
def kernels(tmp_path):
    """A copy of the kernels' folder, with a cached kernel that calls a helper in another file."""
    folder = tmp_path / "clusterbench" / "kernels"
    folder.mkdir(parents=True)
    (folder.parent / "__init__.py").touch()
    shutil.copy(Path(clusterbench.__file__).parent / "kernels" / "jit.py", folder)
    (folder / "callee.py").write_text(CALLEE.format(1))
    (folder / "caller.py").write_text(CALLER)
    return folder


def value_and_cache_hits(kernels, **variables):
    script = "from clusterbench.kernels.caller import *; print(call(), len(call.stats.cache_hits))"
    environment = os.environ | {"NUMBA_CACHE_DIR": ""} | variables
    command = [sys.executable, "-B", "-c", script]
    return subprocess.check_output(command, cwd=kernels.parents[1], env=environment).split()


def test_the_cache_follows_the_imported_source_and_no_other(kernels):
    assert value_and_cache_hits(kernels) == [b"1", b"0"]
    (kernels / "unrelated.py").write_text("EDITED = True")
    assert value_and_cache_hits(kernels) == [b"1", b"1"]
    (kernels / "callee.py").write_text(CALLEE.format(2))
    assert value_and_cache_hits(kernels) == [b"2", b"0"]


def test_kernels_run_with_nowhere_to_write(kernels):
    blocked = kernels / "__pycache__"
    blocked.touch()  # No folder can be made under a file, even by an administrator.
    homes = dict.fromkeys(["HOME", "XDG_CACHE_HOME"], str(blocked))
    assert value_and_cache_hits(kernels, **homes) == [b"1", b"0"]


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
    kernels = lloyd._take_turns, seeding._take_turns, local_search._take_turns
    counts = set()
    for table in (X, X.astype(np.int16), np.asfortranarray(X, float), X.astype(float)[::2]):
        for weights in (None, [2] * len(table)):
            KMeans(np.int32(5), tol=0).fit(table, sample_weight=weights).predict(table)
            PIFKMeans(20, random_state=0).fit(table, sample_weight=weights)
            counts.add(tuple(len(kernel.signatures) for kernel in kernels))
    assert len(counts) == 1
